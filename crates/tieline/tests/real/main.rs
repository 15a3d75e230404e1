//! The real agents, under their default sandbox and approval settings, against a scripted model.
//! What reached the model is the judge.

#[cfg(target_os = "linux")]
mod hosts;
mod launch;
mod now;
mod pi;
mod resume;
mod sandbox;
mod stories;
#[path = "../support/mod.rs"]
mod support;
mod teamwork;
mod text;

use serde_json::Value;
use tieline_testkit::{Gate, Kind, Real, Turn, World};

use support::{Person, id, world};

const SIX: [Kind; 6] = [Kind::Claude, Kind::Codex, Kind::Gemini, Kind::OpenCode, Kind::Copilot, Kind::Pi];

/// One test for each agent, so that a failure names it.
macro_rules! for_each_agent {
    ($test:ident) => {
        for_each_agent!($test: claude Claude, codex Codex, gemini Gemini, opencode OpenCode, copilot Copilot, pi Pi);
    };
    ($test:ident: $($name:ident $kind:ident),+) => {
        mod $test {
            $(#[test]
            fn $name() {
                super::$test(tieline_testkit::Kind::$kind);
            })+
        }
    };
}
use for_each_agent;

/// `tieline-agent` as the agent's briefing spells it.
fn verbs(world: &World, kind: Kind) -> String {
    let absolute = tieline_testkit::shell_line([world.tieline_home().join("bin/tieline-agent")]);
    if kind == Kind::Codex { absolute } else { "tieline-agent".to_owned() }
}

/// The person has the agent run a command. Returns what the model was told of it.
fn have_run(world: &World, agent: &Real, cue: &str, command: String, expected: &str) -> String {
    agent.model.when(cue, move |_| Turn::run(&command));
    world.wait_for_state(agent.address(), "idle");
    agent.pane.type_line(cue);
    agent.model.wait_for_result(expected)
}

fn is_briefed(agent: &Real) -> bool {
    format!("{:?}", agent.model.requests().last().unwrap())
        .contains(&format!("You are {}, a terminal linked", agent.address()))
}

/// The first message that an envelope names.
fn message_in(text: &str) -> Value {
    let id = text
        .split_whitespace()
        .find(|word| word.starts_with("m-"))
        .unwrap_or_else(|| panic!("no id in {text}"));
    serde_json::json!({ "id": id })
}
