//! What a queued message waits for, for how long, and with which others it goes.

use tieline_core::courier::{LOOK_INTERVAL, PATIENCE};
use tieline_core::envelope::TURN_LIMIT;
use tieline_core::*;

use crate::rig::*;

const DELIVERED: State = State::Delivered(Evidence::Transcript);

fn gave_up(last: WaitReason) -> State {
    State::Queued(WaitReason::GaveUp { last: Box::new(last) })
}

#[test]
fn each_obstacle_is_named_and_the_message_goes_the_moment_it_clears() {
    let cases = [
        (Stance::Starting, WaitReason::Starting),
        (Stance::Working, WaitReason::Working),
        (holding("x"), WaitReason::Draft),
        (Stance::Idle(Composer::Chip), WaitReason::Draft),
        (dialog(), WaitReason::Dialog { question: "Run rm -rf?".into() }),
        (
            Stance::OtherView { name: "shell mode".into() },
            WaitReason::OtherView { name: "shell mode".into() },
        ),
        (Stance::Unknown, WaitReason::UnknownScreen),
        (Stance::NoContract, WaitReason::NoContract),
    ];
    for (stance, reason) in cases {
        let mut rig = Rig::new(stance);
        let id = rig.send("hello");
        rig.pass(seconds(100));
        assert_eq!(rig.state(id), State::Queued(reason.clone()));
        assert_eq!(rig.courier.obstacle(rig.now), Some(reason), "status and delivery share one test");
        assert!(rig.pastes.is_empty() && rig.enters == 0 && !rig.leased);
        rig.show(EMPTY);
        assert_eq!(rig.state(id), DELIVERED);
    }
}

#[test]
fn a_change_that_nobody_reported_is_found_by_the_timer() {
    let mut rig = Rig::new(Stance::Working);
    let id = rig.send("hello");
    rig.sight.stance = EMPTY;
    rig.pass(LOOK_INTERVAL - millis(1));
    assert_eq!(rig.state(id), State::Queued(WaitReason::Working));
    rig.pass(millis(1));
    assert_eq!((LOOK_INTERVAL, rig.state(id)), (seconds(15), DELIVERED));
}

#[test]
fn after_ten_minutes_it_needs_the_person_and_stops_trying() {
    let mut rig = Rig::new(Stance::Unknown);
    let id = rig.send("hello");
    rig.pass(seconds(599));
    assert_eq!(rig.state(id), State::Queued(WaitReason::UnknownScreen));
    rig.pass(seconds(1));
    assert_eq!(rig.state(id), gave_up(WaitReason::UnknownScreen));
    assert_eq!(Need::of_message(&rig.state(id)), Some(Need::GaveUp));

    rig.show(EMPTY);
    assert_eq!((rig.pastes.len(), rig.courier.deadline()), (0, None));
    rig.revise(id, |parcel| parcel.state = State::Queued(WaitReason::InLine));
    assert_eq!(rig.state(id), DELIVERED);
}

#[test]
fn one_that_gave_up_does_not_hold_up_the_next() {
    let mut rig = Rig::new(holding("draft"));
    let old = rig.send("old");
    rig.pass(PATIENCE);
    let new = rig.send("new");
    rig.show(EMPTY);
    assert_eq!((rig.state(old), rig.state(new)), (gave_up(WaitReason::Draft), DELIVERED));
}

#[test]
fn a_long_turn_does_not_cost_a_finished_answer() {
    let mut rig = Rig::new(Stance::Working);
    let id = rig.send("the answer");
    rig.pass(seconds(3600));
    rig.show(dialog());
    rig.pass(seconds(60));
    rig.show(EMPTY);
    assert_eq!(rig.state(id), DELIVERED);
}

#[test]
fn waiting_for_the_person_has_no_limit_and_patience_starts_at_the_release() {
    let mut rig = Rig::new(holding("draft"));
    let id = rig.load("hello", State::Queued(WaitReason::InLine), Clearance::Held(WaitReason::Approval));
    rig.pass(seconds(86_400));
    assert_eq!(rig.state(id), State::Queued(WaitReason::Approval));
    rig.revise(id, |parcel| parcel.clearance = Clearance::Free);
    rig.pass(PATIENCE - seconds(1));
    assert_eq!(rig.state(id), State::Queued(WaitReason::Draft));

    let mut rig = Rig::new(Stance::NoContract);
    let id = rig.send("hello");
    rig.pass(seconds(86_400));
    assert_eq!(Need::of_message(&rig.state(id)), Some(Need::SubmitNow));
}

#[test]
fn a_message_held_on_one_link_does_not_block_another() {
    let mut rig = Rig::new(EMPTY);
    let held = rig.load("held", State::Queued(WaitReason::InLine), Clearance::Held(WaitReason::Approval));
    let free = rig.send("free");
    assert_eq!((rig.state(held), rig.state(free)), (State::Queued(WaitReason::Approval), DELIVERED));
    assert_eq!(rig.pastes, [rig.text(free)]);
}

#[test]
fn waiting_messages_go_in_as_one_turn_in_order() {
    let mut rig = Rig::new(Stance::Working);
    let ids: Vec<MessageId> = (1..=8).map(|worker| rig.send(&format!("report {worker}"))).collect();
    rig.show(EMPTY);
    assert_eq!(rig.pastes, [ids.iter().map(|&id| rig.text(id)).collect::<Vec<_>>().join("\n\n")]);
    assert_eq!(rig.enters, 1);
    assert!(ids.iter().all(|&id| rig.state(id) == DELIVERED));
}

#[test]
fn a_turn_holds_16_kib_and_a_short_message_does_not_overtake() {
    let mut rig = Rig::new(Stance::Working);
    let [first, second, third] = ["a".repeat(9000), "b".repeat(9000), "c".into()].map(|body| rig.send(&body));
    rig.show(EMPTY);
    assert_eq!((rig.state(first), rig.state(third)), (DELIVERED, State::Queued(WaitReason::Working)));
    rig.show(EMPTY);
    assert_eq!(rig.pastes, [rig.text(first), format!("{}\n\n{}", rig.text(second), rig.text(third))]);
    assert!(rig.pastes.iter().all(|paste| paste.len() <= TURN_LIMIT));
}

#[test]
fn the_persons_last_key_must_have_had_time_to_show() {
    let mut rig = Rig::new(EMPTY);
    rig.press_key();
    let id = rig.send("hello");
    rig.pass(TIMING.echo - millis(1));
    assert_eq!(rig.state(id), State::Queued(WaitReason::PersonTyping));
    rig.pass(millis(1));
    assert_eq!(rig.state(id), DELIVERED);
}

#[test]
fn a_composer_that_a_trust_dialog_soon_replaces_gets_nothing() {
    let mut rig = Rig::with(Stance::Starting, |sight| sight.timing.settle = seconds(1));
    let id = rig.send("hello");
    rig.show(EMPTY);
    rig.pass(millis(300));
    rig.show(dialog());
    rig.pass(seconds(30));
    rig.show(EMPTY);
    rig.pass(millis(999));
    assert_eq!((rig.state(id), rig.pastes.len()), (State::Queued(WaitReason::Starting), 0));
    rig.pass(millis(1));
    assert_eq!(rig.state(id), DELIVERED);

    let next = rig.send("settling happens once");
    rig.show(EMPTY);
    assert_eq!(rig.state(next), DELIVERED);
}

#[test]
fn an_unfocused_agent_is_given_focus_before_it_is_judged_and_the_truth_afterwards() {
    let mut rig = Rig::with(Stance::Unknown, |sight| sight.unfocused = true);
    let id = rig.send("hello");
    assert!(rig.pretending);
    assert_eq!(rig.state(id), State::Queued(WaitReason::InLine), "it has yet to redraw");
    rig.show(EMPTY);
    assert_eq!((rig.state(id), rig.pretending), (DELIVERED, false));
}

#[test]
fn the_person_is_not_asked_about_a_screen_that_is_unknown_for_a_moment() {
    for (before, grace, meanwhile) in
        [(EMPTY, millis(500), WaitReason::InLine), (Stance::Starting, seconds(4), WaitReason::Starting)]
    {
        let mut rig = Rig::new(before);
        rig.show(Stance::Unknown);
        let id = rig.send("hello");
        rig.pass(grace - millis(1));
        assert_eq!(rig.state(id), State::Queued(meanwhile));
        rig.pass(millis(1));
        assert_eq!((rig.state(id), rig.pastes.len()), (State::Queued(WaitReason::UnknownScreen), 0));
    }
}

#[test]
fn a_dialog_is_not_even_told_of_focus() {
    let mut rig = Rig::with(dialog(), |sight| sight.unfocused = true);
    rig.send("hello");
    assert!(!rig.pretending);
}

#[test]
fn what_waited_for_an_agent_that_exited_is_kept_and_not_typed_into_the_next() {
    let mut rig = Rig::new(Stance::Working);
    let id = rig.send("hello");
    rig.show(Stance::Exited);
    rig.show(EMPTY);
    assert_eq!((rig.state(id), rig.pastes.len()), (State::Queued(WaitReason::Exited), 0));
}

#[test]
fn submit_now_skips_only_the_check_for_an_empty_composer() {
    for (stance, enters) in [
        (holding("draft "), 1),
        (Stance::Unknown, 1),
        (Stance::NoContract, 1),
        (dialog(), 0),
        (Stance::Working, 0),
        (Stance::OtherView { name: "shell mode".into() }, 0),
    ] {
        let mut rig = Rig::new(stance.clone());
        let (forced, other) = (rig.send("forced"), rig.send("other"));
        rig.tell(|courier, now| courier.force(forced, now));
        assert_eq!((rig.pastes.len(), rig.enters), (enters, enters), "{stance:?}");
        assert!(matches!(rig.state(other), State::Queued(_)));
    }
}

#[test]
fn submit_now_does_not_linger_to_trample_a_later_draft() {
    let mut rig = Rig::new(dialog());
    let id = rig.send("hello");
    rig.tell(|courier, now| courier.force(id, now));
    rig.show(holding("a new thought"));
    assert_eq!((rig.state(id), rig.pastes.len()), (State::Queued(WaitReason::Draft), 0));
}

#[test]
fn with_nothing_to_deliver_there_is_no_timer() {
    let mut rig = Rig::new(EMPTY);
    rig.send("hello");
    rig.show(EMPTY);
    let looks = rig.looks;
    rig.pass(seconds(3600));
    assert_eq!((rig.looks, rig.courier.is_eager()), (looks, false));
}
