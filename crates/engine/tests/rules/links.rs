//! Who may send what to whom.

use Permission::{Ask, ReadScreen, ReadTranscript, Send, ShareArtifact};
use tieline_protocol::LinkView;

use crate::*;

fn auto_approve(rig: &mut Rig, on: &str) {
    rig.set("links.auto_approve", on);
}

fn request(
    rig: &mut Rig,
    from: TerminalId,
    to: TerminalId,
    permissions: impl Into<Permissions>,
) -> Result<LinkView, Refusal> {
    rig.call(from, verb::RequestLink { target: to.into(), permissions: permissions.into() })
}

#[test]
fn a_first_send_makes_its_link_and_a_request_opens_the_return_link() {
    let (mut rig, ann, bob) = pair();
    rig.tell(ann, bob, "a note").unwrap();
    assert_eq!(rig.links(), ["api/ann>shop/bob send auto active"]);
    rig.ask(ann, bob, "a request").unwrap();
    assert_eq!(rig.links(), ["api/ann>shop/bob send,ask auto active", "shop/bob>api/ann send auto active"]);
}

#[test]
fn each_permission_is_enforced_and_only_the_person_gives_what_they_withheld() {
    let (mut rig, ann, bob) = pair();
    rig.connect(ann, bob, None, Some(Ask.into()));
    refused(rig.tell(ann, bob, "a note"), Code::NotPermitted);
    rig.connect(ann, bob, None, Some(Send.into()));
    assert!(refused(rig.ask(ann, bob, "a request"), Code::NotPermitted).contains("--for ask"));

    let link = request(&mut rig, ann, bob, Ask).unwrap();
    assert_eq!((link.permissions, link.requested), (Send.into(), Ask.into()));
    assert_eq!(link.reason.unwrap().code, "withheld");
    rig.approve(link.id).unwrap();
    let asked = rig.ask(ann, bob, "a request").unwrap();
    assert_eq!((&*rig.state(asked), rig.agent(bob).prompts.len()), ("delivered", 1));
}

#[test]
fn auto_approve_grants_sending_asking_and_sharing_but_never_reading() {
    let (mut rig, ann, bob) = pair();
    request(&mut rig, ann, bob, Send | Ask | ShareArtifact).unwrap();
    assert!(rig.links()[0].ends_with("active"));
    for permission in [ReadScreen, ReadTranscript] {
        request(&mut rig, bob, ann, permission).unwrap();
        assert!(rig.links()[1].ends_with("requested"));
    }
    auto_approve(&mut rig, "false");
    auto_approve(&mut rig, "true");
    let [need] = &rig.pending()[..] else { panic!("one request waits") };
    assert_eq!(need.reason.text, "Auto-approve is on — this one waits because it asks for read access.");
    rig.approve(&need.id).unwrap();
    assert_eq!(rig.links()[1], "shop/bob>api/ann read-screen,read-transcript auto active");
}

#[test]
fn with_auto_approve_off_a_link_waits_but_its_return_link_does_not() {
    let (mut rig, ann, bob) = pair();
    auto_approve(&mut rig, "false");
    let asked = rig.ask(ann, bob, "question").unwrap();
    assert_eq!(rig.state(asked), "queued: link_requested");
    assert_eq!(
        rig.links(),
        ["api/ann>shop/bob send,ask auto requested"],
        "asking must not open the way back"
    );
    refused(rig.approve(asked), Code::WrongState);

    let link = rig.pending().remove(0).id;
    rig.approve(link).unwrap();
    assert_eq!(rig.state(asked), "delivered");
    rig.reply(bob, asked, "answer").unwrap();
    assert_eq!(rig.state(asked), "answered");
}

#[test]
fn answering_a_note_is_an_ordinary_link_request() {
    let (mut rig, ann, bob) = pair();
    let note = rig.tell(ann, bob, "a note").unwrap();
    auto_approve(&mut rig, "false");
    let reply = rig.reply(bob, note, "thanks").unwrap();
    assert_eq!(rig.state(reply), "queued: link_requested");
    auto_approve(&mut rig, "true");
    assert_eq!([rig.state(reply), rig.state(note)], ["delivered"; 2]);
}

#[test]
fn turning_auto_approve_on_releases_requests_unless_a_terminal_has_changed() {
    let (mut rig, ann, bob) = pair();
    let [closed, restarted, left] = ["closed", "restarted", "left"].map(|name| rig.open("docs", name));
    auto_approve(&mut rig, "false");
    let [kept, changed @ ..] = [bob, closed, restarted, left].map(|to| rig.tell(ann, to, "hello").unwrap());
    rig.close(closed);
    rig.close(restarted);
    rig.open("docs", "restarted");
    rig.exit(left);

    auto_approve(&mut rig, "true");
    assert_eq!(rig.state(kept), "delivered");
    assert_eq!(changed.map(|id| rig.state(id)), ["cancelled: terminal_changed"; 3]);
    assert_eq!(rig.links(), ["api/ann>shop/bob send auto active"]);
    assert_eq!(rig.agent(restarted).typed, "");
}

#[test]
fn no_request_turns_a_confirm_link_into_an_auto_one() {
    let (mut rig, ann, bob) = pair();
    rig.connect(bob, ann, Some(Mode::Confirm), None);
    request(&mut rig, bob, ann, Send | Ask | ShareArtifact).unwrap();
    auto_approve(&mut rig, "false");
    auto_approve(&mut rig, "true");
    let asked = rig.ask(ann, bob, "question").unwrap();
    assert_eq!(rig.links()[0], "shop/bob>api/ann send,ask,share-artifact confirm active");

    let reply = rig.reply(bob, asked, "a secret answer").unwrap();
    assert_eq!([rig.state(asked), rig.state(reply)], ["delivered", "queued: approval"]);
    assert_eq!(rig.call(ann, verb::Status { id: asked }).unwrap().reply.unwrap().body, None);
}

#[test]
fn no_request_brings_back_a_link_that_the_person_removed() {
    let (mut rig, ann, bob) = pair();
    rig.work(ann);
    let queued = rig.tell(bob, ann, "queued").unwrap();
    assert_eq!(rig.state(queued), "queued: working");
    rig.person(verb::Disconnect { from: bob.into(), to: ann.into() });
    assert_eq!(rig.state(queued), "cancelled: link_removed");

    let asked = rig.ask(ann, bob, "question").unwrap();
    refused(rig.reply(bob, asked, "answer"), Code::LinkRemoved);
    refused(rig.ask(bob, ann, "hello"), Code::LinkRemoved);
    refused(request(&mut rig, bob, ann, Send), Code::LinkRemoved);
    assert_eq!(rig.links(), ["api/ann>shop/bob send,ask auto active"]);

    rig.connect(bob, ann, None, None);
    rig.finish(ann);
    rig.reply(bob, asked, "answer").unwrap();
    assert_eq!((&*rig.state(asked), rig.count(ann, "queued")), ("answered", 0));
}

#[test]
fn a_rejected_link_request_cancels_its_messages_and_tells_the_sender() {
    let (mut rig, ann, bob) = pair();
    auto_approve(&mut rig, "false");
    let asked = rig.ask(ann, bob, "question").unwrap();
    let link = rig.pending().remove(0).id;
    rig.reject(link);
    assert_eq!(rig.state(asked), "cancelled: rejected");
    rig.prompt(ann, &format!("I rejected your request {asked}"));
    auto_approve(&mut rig, "true");
    refused(rig.ask(ann, bob, "again"), Code::NotPermitted);
    assert_eq!((rig.links().len(), rig.agent(bob).typed.len()), (0, 0));
}

#[test]
fn at_most_200_messages_wait_on_a_link_and_other_senders_still_get_through() {
    let (mut rig, ann, bob) = pair();
    rig.connect(ann, bob, Some(Mode::Confirm), None);
    for number in 1..=200 {
        rig.ask(ann, bob, &number.to_string()).unwrap();
    }
    refused(rig.ask(ann, bob, "one too many"), Code::LinkFull);
    let eve = rig.open("docs", "eve");
    let hers = rig.tell(eve, bob, "mine").unwrap();
    assert_eq!((&*rig.state(hers), rig.pending().len(), rig.agent(bob).prompts.len()), ("delivered", 200, 1));
}

#[test]
fn read_access_cannot_be_granted_into_a_quarantine() {
    let (mut rig, ann, bob) = pair();
    let link = rig.connect(ann, bob, None, Some(Send | ReadScreen));
    rig.close(bob);
    refused(rig.approve(link.id), Code::Quarantined);
    assert_eq!(rig.connect(ann, bob, None, Some(Send | ReadScreen)).permissions, Send);

    rig.open("shop", "bob");
    rig.person(verb::Relink { target: None });
    assert_eq!(Vec::from_iter(rig.pending().into_iter().map(|need| need.reason.code)), ["read_access"]);
}

#[test]
fn an_answer_from_an_agent_that_has_since_left_is_listed_for_the_person() {
    let (mut rig, ann, bob) = pair();
    let request = rig.ask(ann, bob, "Which port?").unwrap();
    rig.work(ann);
    rig.reply(bob, request, "8080").unwrap();
    rig.close(bob);
    let [need] = &rig.pending()[..] else { panic!("{:?}", rig.pending()) };
    assert!(need.terms[0].contains("tieline restart shop/bob"), "{need:?}");
    assert_eq!(Vec::from_iter(need.actions.iter().map(|it| &*it.label)), ["Clear"]);
}

#[test]
fn what_waits_for_an_agent_that_has_left_says_so_and_reaches_the_person() {
    let (mut rig, ann, bob) = pair();
    let asked = rig.ask(ann, bob, "Which port?").unwrap();
    rig.work(bob);
    rig.tell(ann, bob, "Use TLS").unwrap();
    rig.exit(bob);
    assert_eq!(rig.status(asked).reason.unwrap().code, "receiver_gone");
    let rows = rig.pending();
    assert_eq!(rows.len(), 1);
    assert_eq!(rows[0].terms, ["To relink it, first run `tieline restart shop/bob`."]);
}

#[test]
fn an_asker_is_not_told_that_an_agent_has_exited_once_it_is_back() {
    let (mut rig, ann, bob) = pair();
    rig.ask(ann, bob, "Which port?").unwrap();
    rig.close(bob);
    rig.open("shop", "bob");
    rig.pass(2 * MINUTE);
    assert_eq!(["has exited", "is quarantined"].map(|words| rig.count(ann, words)), [0, 1]);
    assert_eq!(rig.pending()[0].reason.code, "quarantined");
}
