//! What an agent gets by asking, and what stays the person's to decide.

use Permission::*;
use tieline_core::*;

use crate::rig::message;

fn unlinked() -> Link {
    Link::between(LinkId::from_bits(1), TerminalId::from_bits(1), TerminalId::from_bits(2))
}

fn connected(mode: Mode, permissions: Option<Permissions>) -> Link {
    let mut link = unlinked();
    link.connect(Some(mode), permissions);
    link
}

#[test]
fn auto_approve_grants_all_but_reading() {
    for permission in Permissions::all() {
        let mut link = unlinked();
        link.request(permission.into(), true).unwrap();
        link.auto_approve();
        let expected = match permission {
            Send | Ask | ShareArtifact => (Some(LinkState::Active), None),
            ReadScreen | ReadTranscript => (Some(LinkState::Requested), Some(LinkRequestReason::ReadAccess)),
        };
        assert_eq!((link.state(), link.waits_because(true)), expected);
    }
}

#[test]
fn a_waiting_request_for_reading_does_not_hold_up_a_message() {
    let mut link = unlinked();
    link.request(Send | ReadScreen, true).unwrap();
    link.request_for_message(Ask.into(), true).unwrap();
    assert_eq!((link.granted, link.requested), (Send | Ask, ReadScreen.into()));
}

#[test]
fn each_kind_of_message_needs_its_permission() {
    for (granted, kind, clearance) in [
        (Send, Kind::Note, Clearance::Free),
        (Send, Kind::Reply, Clearance::Free),
        (Send, Kind::Request, Clearance::Closed),
        (Ask, Kind::Request, Clearance::Free),
        (Ask, Kind::Note, Clearance::Closed),
        (ShareArtifact, Kind::Reply, Clearance::Closed),
    ] {
        assert_eq!(connected(Mode::Auto, Some(granted.into())).clearance(&message(1, kind, "x")), clearance);
    }
}

#[test]
fn no_sequence_of_agents_requests_undoes_the_persons_word() {
    let mut removed = connected(Mode::Auto, None);
    removed.disconnect();
    let narrowed = connected(Mode::Confirm, Some(Ask.into()));
    for before in [removed, narrowed] {
        let mut link = before.clone();
        for permission in Permissions::all() {
            link.request(permission.into(), true).ok();
            link.request_for_message(permission.into(), true).ok();
            link.open_for_reply();
            link.auto_approve();
        }
        assert_eq!((link.granted, link.mode, link.state()), (before.granted, before.mode, before.state()));
    }
}

fn closed() -> WaitReason {
    WaitReason::Quarantined { terminal: "shop/bob".to_owned(), upset: Departure::Closed }
}

#[test]
fn a_quarantined_link_holds_even_an_approved_message() {
    let mut link = connected(Mode::Auto, None);
    link.quarantine(link.to, None, closed());
    let approved = Message { approved: true, ..message(1, Kind::Note, "x") };
    assert_eq!(
        (link.state(), link.clearance(&approved)),
        (Some(LinkState::Quarantined), Clearance::Held(closed()))
    );
    link.relink();
    assert_eq!(link.clearance(&approved), Clearance::Free);
}

#[test]
fn granting_or_revoking_one_permission_leaves_other_requests_waiting() {
    let mut link = connected(Mode::Auto, Some(Permission::Send.into()));
    link.request(Permission::Ask | Permission::ReadScreen, false).unwrap();
    link.permit(Permission::ReadScreen, true);
    link.permit(Permission::Send, false);
    assert_eq!((link.granted, link.requested), (Permission::ReadScreen.into(), Permission::Ask.into()));
    assert!(link.request_for_message(Permission::Send.into(), true).is_err());
}

#[test]
fn a_quarantine_does_not_release_what_the_loop_guard_holds() {
    let (mut link, guard) =
        (connected(Mode::Auto, None), WaitReason::LoopGuard { messages: 30, minutes: 10 });
    let held = Message { state: State::Queued(guard.clone()), ..message(1, Kind::Note, "x") };
    link.quarantine(link.to, None, closed());
    assert_eq!(link.clearance(&held), Clearance::Held(guard));
    assert_eq!(link.clearance(&Message { approved: true, ..held }), Clearance::Held(closed()));
}

#[test]
fn changing_the_mode_of_a_link_that_only_read_grants_nothing_after_a_quarantine() {
    let mut link = connected(Mode::Auto, Some(Permission::ReadScreen.into()));
    link.quarantine(link.to, None, closed());
    link.connect(Some(Mode::Confirm), None);
    assert!(link.granted.is_empty() && link.request_for_message(Permission::Send.into(), true).is_err());
}

#[test]
fn read_access_is_asked_for_afresh_after_a_quarantine_and_never_auto_approved() {
    let mut link = connected(Mode::Confirm, Some(Permission::Send | Permission::ReadScreen));
    link.quarantine(link.to, None, closed());
    link.quarantine(link.from, None, closed());
    assert_eq!(link.waits_because(true), None);
    link.relink();
    link.auto_approve();
    assert_eq!((link.granted, link.mode), (Permission::Send.into(), Mode::Confirm));
    assert_eq!(link.waits_because(true), Some(LinkRequestReason::ReadAccess));
}

#[test]
fn an_approval_grants_nothing_that_was_asked_for_after_the_person_looked() {
    let mut link = connected(Mode::Auto, Some(Permission::Send.into()));
    link.request(Permission::Ask.into(), false).unwrap();
    let shown = link.requested;
    link.request(Permission::ReadTranscript.into(), false).unwrap();
    link.approve(shown);
    assert_eq!(
        (link.granted, link.requested),
        (Permission::Send | Permission::Ask, Permission::ReadTranscript.into())
    );
}

#[test]
fn a_link_is_as_before_only_in_the_conversations_that_it_was_made_in() {
    let mut link = connected(Mode::Auto, None);
    link.quarantine(link.to, Some("first".to_owned()), closed());
    link.quarantine(link.to, Some("second".to_owned()), closed());
    assert!(link.is_as_before(|_| Some("first")) && !link.is_as_before(|_| Some("second")));
    link.quarantine(link.from, None, closed());
    assert!(!link.is_as_before(|end| (end == link.to).then_some("first")));
}

#[test]
fn clearing_a_link_leaves_the_persons_word_standing() {
    let mut link = connected(Mode::Confirm, Some(Permission::Send.into()));
    link.quarantine(link.to, None, closed());
    link.clear();
    assert_eq!(link.state(), None);
    assert!(link.request_for_message(Permission::Ask.into(), true).is_err());
    link.request_for_message(Permission::Send.into(), true).unwrap();
    assert_eq!(link.clearance(&message(1, Kind::Note, "x")), Clearance::Held(WaitReason::Approval));
}

#[test]
fn a_receiver_reads_only_what_was_released() {
    for (state, readable) in [
        (State::Queued(WaitReason::Working), true),
        (State::Queued(WaitReason::Approval), false),
        (State::Queued(WaitReason::LinkRequested), false),
        (State::Queued(WaitReason::LoopGuard { messages: 30, minutes: 10 }), false),
        (State::Cancelled(CancelReason::Rejected), false),
        (State::Queued(closed()), false),
        (State::Queued(WaitReason::Delegation), false),
    ] {
        let message = Message { state, ..message(1, Kind::Note, "x") };
        assert_eq!(message.is_readable_by(message.to), readable, "{:?}", message.state);
        assert!(message.is_readable_by(message.from) && message.is_readable_by(Party::Person));
        assert!(!message.is_readable_by(Party::Terminal(TerminalId::from_bits(3))));
    }
}
