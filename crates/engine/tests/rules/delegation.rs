//! Who may start which agent.

use tieline_core::{MessageId, Party};
use tieline_protocol::{Delegation, Helper, random_key};

use crate::rig::Caller;
use crate::*;

fn delegate(rig: &mut Rig, lead: impl Caller, agent: &str) -> Result<MessageId, Refusal> {
    let delegation = Delegation {
        helper: Helper { agent: agent.into(), worktree: false },
        task: "Count the prices".into(),
        key: random_key(),
        anyway: true,
        place: Some(("/projects/api".into(), Default::default())),
        wait: None,
    };
    let receipt = rig.call(lead, verb::Delegate { delegation })?;
    Ok(rig.wait(receipt).message.id)
}

#[test]
fn the_settings_limit_agents_and_not_the_person() {
    let (mut rig, ann, _) = pair();
    let refusal =
        |rig: &mut Rig, lead: TerminalId, agent| refused(delegate(rig, lead, agent), Code::DelegationRefused);
    rig.set("delegation.allow", "never");
    assert!(refusal(&mut rig, ann, "claude").contains("does not let agents delegate"));
    let own = delegate(&mut rig, PERSON, "codex").unwrap();
    rig.start_helper();
    assert_eq!(rig.state(own), "delivered");

    rig.set("delegation.allow", "always");
    rig.set("delegation.kinds", "claude");
    rig.set("roles.cheap.agent", "codex");
    for agent in ["codex", "cheap"] {
        assert!(refusal(&mut rig, ann, agent).ends_with("start `codex`. Use one of: claude."));
    }
    let task = delegate(&mut rig, ann, "claude").unwrap();
    let helper = rig.start_helper();
    assert_eq!(rig.state(task), "delivered");
    assert!(refusal(&mut rig, helper, "claude").contains("only 1 deep"));

    rig.set("delegation.depth", "2");
    rig.set("delegation.at_once", "2");
    rig.set("delegation.allow", "ask");
    let unapproved = delegate(&mut rig, helper, "claude").unwrap();
    assert!(refusal(&mut rig, ann, "claude").contains("2 delegated agents are open or await approval"));
    rig.call(helper, verb::Cancel { id: unapproved }).unwrap();
    delegate(&mut rig, ann, "claude").unwrap();
    refusal(&mut rig, ann, "claude");
    rig.close(helper);
    delegate(&mut rig, ann, "claude").unwrap();
}

#[test]
fn an_agent_outside_tieline_can_send_but_not_delegate_or_decide() {
    let (mut rig, _, bob) = pair();
    let note = rig.tell(Party::Outside, bob, "hello").unwrap();
    assert_eq!(rig.state(note), "delivered");
    refused(delegate(&mut rig, Party::Outside, "claude"), Code::PersonOnly);
    refused(rig.call(Party::Outside, verb::Pending {}), Code::PersonOnly);
    refused(rig.call(bob, verb::Pending {}), Code::PersonOnly);
}
