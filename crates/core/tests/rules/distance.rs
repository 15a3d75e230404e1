//! A receiver on another machine: its news may be any age, or stop altogether.

use tieline_core::courier::{PATIENCE, RECORD_LAG};
use tieline_core::{Evidence, MessageId, Route, Stance, State, WaitReason};

use crate::rig::*;

fn handed_over(rig: &mut Rig) -> MessageId {
    rig.show(Stance::Working);
    let id = rig.send("hello");
    rig.tell(|courier, now| courier.hand_over(id, now)).expect("it is free to go");
    id
}

#[test]
fn a_message_waits_for_an_unreachable_host_without_limit() {
    let mut rig = Rig::new(Stance::Unreachable);
    let id = rig.send("hello");
    rig.pass(3 * PATIENCE);
    assert_eq!((rig.state(id), rig.pastes.len()), (State::Queued(WaitReason::HostUnreachable), 0));
    rig.show(EMPTY);
    rig.pass(seconds(60));
    assert_eq!((rig.state(id), rig.pastes.len()), (State::Delivered(Evidence::Transcript), 1));
}

#[test]
fn nothing_is_typed_again_on_the_strength_of_a_record_that_is_out_of_date() {
    let fetched: fn(&mut Rig) -> _ = handed_over;
    let sent_again = |rig: &mut Rig| {
        rig.show(Stance::Working);
        let id = rig.send("hello");
        rig.revise(id, |parcel| parcel.typed = true);
        id
    };
    for perhaps_received in [fetched, sent_again] {
        let mut rig = Rig::new(EMPTY);
        perhaps_received(&mut rig);
        rig.show(EMPTY);
        let turn_ended = rig.now;
        rig.tell(|courier, _| courier.record_read(turn_ended));

        rig.now += 5 * RECORD_LAG;
        rig.tell(|courier, _| courier.record_read(turn_ended + RECORD_LAG - millis(1)));
        rig.show(EMPTY);
        assert!(rig.pastes.is_empty());

        rig.tell(|courier, now| courier.record_read(now));
        rig.show(EMPTY);
        assert_eq!(rig.pastes.len(), 1);
    }
}

#[test]
fn a_fetched_message_is_not_taken_back_from_an_agent_that_cannot_be_seen() {
    let mut rig = Rig::new(EMPTY);
    let id = handed_over(&mut rig);
    rig.show(Stance::Unreachable);
    rig.pass(PATIENCE);
    assert_eq!(rig.state(id), State::Delivering(Route::Command));
}
