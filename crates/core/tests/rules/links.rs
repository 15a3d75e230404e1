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
            ReadScreen | ReadTranscript => (Some(LinkState::Requested), Some(Reason::ReadAccess)),
        };
        assert_eq!((link.state(), link.waits_because(true)), expected);
    }
}

#[test]
fn a_waiting_request_for_reading_does_not_hold_up_a_message() {
    let mut link = unlinked();
    link.request(Send | ReadScreen, true).unwrap();
    link.request_for_message(Ask, true).unwrap();
    assert_eq!((link.granted, link.requested), (Send | Ask, ReadScreen.into()));
}

#[test]
fn each_kind_of_message_needs_its_permission() {
    for (granted, kind, passage) in [
        (Send, Kind::Note, Passage::Free),
        (Send, Kind::Reply, Passage::Free),
        (Send, Kind::Request, Passage::Closed),
        (Ask, Kind::Request, Passage::Free),
        (Ask, Kind::Note, Passage::Closed),
        (ShareArtifact, Kind::Reply, Passage::Closed),
    ] {
        assert_eq!(connected(Mode::Auto, Some(granted.into())).passage(&message(1, kind, "x")), passage);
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
            link.request_for_message(permission, true).ok();
            link.open_for_reply();
            link.auto_approve();
        }
        assert_eq!((link.granted, link.mode, link.state()), (before.granted, before.mode, before.state()));
    }
}

#[test]
fn a_quarantined_link_holds_even_an_approved_message() {
    let link = Link { quarantined: true, ..connected(Mode::Auto, None) };
    let approved = Message { approved: true, ..message(1, Kind::Note, "x") };
    assert_eq!(
        (link.state(), link.passage(&approved)),
        (Some(LinkState::Quarantined), Passage::Held(Reason::Quarantined))
    );
}

#[test]
fn a_receiver_reads_only_what_was_released() {
    for (state, readable) in [
        (State::Queued(Reason::Working), true),
        (State::Queued(Reason::Approval), false),
        (State::Queued(Reason::LinkRequested), false),
        (State::Queued(Reason::LoopGuard { messages: 30, minutes: 10 }), false),
        (State::Cancelled(Reason::Rejected), false),
        (State::Failed(Reason::Exited), false),
    ] {
        let message = Message { state, ..message(1, Kind::Note, "x") };
        assert_eq!(message.is_readable_by(message.to), readable, "{:?}", message.state);
        assert!(message.is_readable_by(message.from) && message.is_readable_by(Party::Person));
        assert!(!message.is_readable_by(Party::Terminal(TerminalId::from_bits(3))));
    }
}
