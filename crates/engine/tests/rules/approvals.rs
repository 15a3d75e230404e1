//! What waits for the person, and what their decisions do.

use tieline_core::Need;

use crate::*;

#[test]
fn switching_to_auto_releases_the_queue_in_order_and_to_confirm_holds_it() {
    let (mut rig, ann, bob) = pair();
    rig.work(bob);
    let notes = ["first", "second", "third"].map(|text| rig.tell(ann, bob, text).unwrap());
    rig.connect(ann, bob, Some(Mode::Confirm), None);
    rig.finish(bob);
    assert_eq!((rig.pending().len(), rig.agent(bob).typed.len()), (3, 0));

    rig.connect(ann, bob, Some(Mode::Auto), None);
    assert_eq!(rig.state(notes[2]), "delivered");
    let received = rig.agent(bob).prompts.concat();
    assert!(["first", "second", "third"].map(|text| received.find(text).unwrap()).is_sorted());
}

#[test]
fn a_second_submit_does_not_become_submit_now() {
    let (mut rig, ann, bob) = pair();
    rig.connect(ann, bob, Some(Mode::Confirm), None);
    rig.type_draft(bob, "draft");
    let note = rig.tell(ann, bob, "hello").unwrap();
    rig.approve(note).unwrap();
    assert_eq!(rig.state(note), "queued: draft");
    refused(rig.approve(note), Code::WrongState);
    assert_eq!(rig.agent(bob).typed, "");
}

#[test]
fn an_unconfirmed_message_can_be_sent_again_or_dismissed() {
    let (mut rig, _, bob) = pair();
    rig.set("autopilot.nudge", "false");
    rig.hold_transcript(bob);
    rig.work(bob);
    let [again, dismissed, proven] =
        ["again", "dismissed", "proven"].map(|text| rig.ask(PERSON, bob, text).unwrap());
    rig.finish(bob);
    rig.pass(MINUTE);
    assert_eq!(rig.state(again), "unconfirmed: no_evidence");
    rig.reject(dismissed);
    assert_eq!(rig.state(dismissed), "cancelled: dismissed");
    rig.person(verb::Resend { id: again });
    rig.pass(MINUTE);
    assert_eq!(rig.count(bob, "again"), 2);

    rig.work(bob);
    rig.person(verb::Resend { id: proven });
    rig.release_transcript(bob);
    assert_eq!(rig.state(proven), "delivered");
    rig.finish(bob);
    rig.pass(MINUTE);
    assert_eq!(["again", "dismissed", "proven"].map(|text| rig.count(bob, text)), [2, 1, 1]);
    refused(rig.call(PERSON, verb::Resend { id: proven }), Code::WrongState);
}

#[test]
fn agents_that_talk_on_and_on_unattended_are_paused() {
    let (mut rig, ann, bob) = pair();
    for _ in 0..15 {
        rig.tell(ann, bob, "thanks").unwrap();
        rig.tell(bob, ann, "thanks").unwrap();
    }
    assert!(rig.pending().is_empty());
    let paused = rig.tell(ann, bob, "the 31st").unwrap();
    let [need] = &rig.pending()[..] else { panic!("one message waits") };
    assert!(need.kind == Need::LoopGuard && need.reason.text.contains("30 messages within 10 minutes"));
    let eve = rig.open("docs", "eve");
    let other = rig.tell(eve, bob, "another pair").unwrap();
    assert_eq!((&*rig.state(other), rig.count(bob, "the 31st")), ("delivered", 0));

    rig.approve(paused).unwrap();
    let later = rig.tell(bob, ann, "attended again").unwrap();
    assert_eq!([rig.state(paused), rig.state(later)], ["delivered"; 2]);
}

#[test]
fn the_loop_guard_is_a_setting_and_time_or_the_persons_typing_resets_it() {
    let (mut rig, ann, bob) = pair();
    rig.set("loop_guard.messages", "1");
    rig.set("loop_guard.minutes", "2");
    let one = rig.tell(ann, bob, "one").unwrap();
    rig.pass(2 * MINUTE);
    let two = rig.tell(ann, bob, "two").unwrap();
    rig.type_draft(ann, "go on");
    let three = rig.tell(ann, bob, "three").unwrap();
    assert_eq!([one, two, three].map(|id| rig.state(id)), ["delivered"; 3]);

    let four = rig.tell(ann, bob, "four").unwrap();
    assert!(rig.status(four).reason.unwrap().text.contains("within 2 minutes"));
    rig.ask(PERSON, ann, "input from the person").unwrap();
    let five = rig.tell(ann, bob, "five").unwrap();
    assert_eq!(rig.state(five), "queued: loop_guard", "it must not overtake the fourth");
}

#[test]
fn a_nudge_repeats_the_reply_command_once_and_is_dropped_when_the_answer_comes_first() {
    let (mut rig, ann, bob) = pair();
    let id = rig.ask(ann, bob, "Which port?").unwrap();
    let nudge =
        |rig: &mut Rig| rig.call(PERSON, verb::Nudge { id }).map(|receipt| rig.wait(receipt).message.id);
    let first = nudge(&mut rig).unwrap();
    assert_eq!(rig.state(first), "delivered");
    assert!(rig.prompt(bob, "You have yet to answer").contains(&format!("--reply-to {id} '<your answer>'")));

    rig.work(bob);
    let second = nudge(&mut rig).unwrap();
    assert_eq!(nudge(&mut rig), Ok(second));
    rig.connect(bob, ann, None, Some(Permission::Ask.into()));
    assert!(refused(nudge(&mut rig), Code::NotPermitted).contains("link back"));
    rig.connect(bob, ann, None, Some(Permission::Send.into()));
    rig.reply(bob, id, "8080").unwrap();
    assert_eq!(rig.state(second), "cancelled: obsolete");
    refused(nudge(&mut rig), Code::WrongState);
    assert_eq!(rig.count(bob, "Which port?"), 1);
}
