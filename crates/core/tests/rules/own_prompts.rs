//! The person's own words to a terminal, which have no envelope to be known by.

use tieline_core::*;

use crate::rig::*;

const TRANSCRIPT: State = State::Delivered(Evidence::Transcript);

#[test]
fn an_own_prompt_goes_alone_and_as_it_was_written() {
    let mut rig = Rig::new(Stance::Working);
    let ids = [rig.send("first"), rig.prompt("see @notes\n"), rig.prompt("ends in \\"), rig.send("last")];
    for _ in ids {
        rig.show(EMPTY);
    }
    assert_eq!(rig.pastes, [&rig.text(ids[0]), "see @notes ", "ends in \\ ", &rig.text(ids[3])]);
    assert_eq!(ids.map(|id| rig.state(id)), [TRANSCRIPT; 4]);
}

#[test]
fn the_same_words_before_our_enter_or_inside_others_prove_nothing() {
    let mut rig = Rig::new(EMPTY);
    (rig.echoes, rig.records) = (false, false);
    let id = rig.prompt("yes");
    rig.record_prompt("yes");
    rig.show(holding("yes"));
    rig.record_prompt("yes, and more");
    assert_eq!((rig.enters, rig.state(id)), (1, State::Delivering(Route::Composer)));
    rig.record_prompt("yes");
    assert_eq!(rig.state(id), TRANSCRIPT);
}

#[test]
fn one_record_proves_only_the_later_of_two_that_are_alike() {
    let mut rig = Rig::new(EMPTY);
    rig.records = false;
    let lost = rig.prompt("go on");
    rig.pass(seconds(60));
    rig.records = true;
    rig.show(EMPTY);
    let repeated = rig.prompt("go on");
    assert_eq!(
        (rig.state(lost), rig.state(repeated)),
        (State::Unconfirmed(UnconfirmedReason::NoEvidence), TRANSCRIPT)
    );
}

#[test]
fn a_command_leaves_no_record_so_the_composer_proves_it() {
    for (text, state) in [
        ("/clear", State::Delivered(Evidence::Composer)),
        ("/var/log is full", State::Delivering(Route::Composer)),
    ] {
        let mut rig = Rig::new(EMPTY);
        rig.records = false;
        let id = rig.prompt(text);
        assert_eq!(rig.state(id), state);
    }
}

#[test]
fn a_hint_of_its_arguments_may_follow_a_command_and_nothing_else() {
    for (text, enters) in [("/clear", 1), ("clear", 0)] {
        let mut rig = Rig::new(EMPTY);
        rig.echoes = false;
        rig.prompt(text);
        rig.show(holding(&format!("{text}  [name]")));
        assert_eq!(rig.enters, enters);
    }
}

#[test]
fn an_own_prompt_is_not_for_the_agents_inbox() {
    let mut rig = Rig::new(Stance::Working);
    let id = rig.prompt("next, the tests");
    assert_eq!(rig.tell(|courier, now| courier.hand_over(id, now)), None);
}

#[test]
fn one_that_would_run_in_a_shell_or_be_cut_is_refused() {
    assert_eq!(check_own_prompt(" !rm x").unwrap_err().code, Code::ShellCommand);
    assert_eq!(check_own_prompt(&"x".repeat(16 * 1024)).unwrap_err().code, Code::BodyTooLarge);
    assert_eq!(check_own_prompt("Well done!"), Ok(()));
}
