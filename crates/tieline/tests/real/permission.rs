//! The person lowers an agent's permission while it runs, and a restart does not raise it again.

use crate::*;

const SHIFT_TAB: &str = "\x1b[Z";

/// Waits until the hub has seen the screen as it is, and the agent has a conversation.
fn restart(world: &World, agent: &Real, options: &[&str]) -> String {
    prints(world, agent);
    world.wait_for_state("agent", "idle");
    world.json(&[&["restart", "agent"], options].concat());
    world.wait_for_state("agent", "idle");
    world.tieline(["screen", "agent"]).ok().stdout
}

for_each_agent!(a_mode_outlasts_a_restart: claude Claude, gemini Gemini, opencode OpenCode, copilot Copilot);
fn a_mode_outlasts_a_restart(kind: Kind) {
    let world = world();
    let launch = world.real_with(kind, world.project("api"), "agent");
    let agreed = r#"--settings={"skipDangerousModePermissionPrompt":true}"#;
    let (launch, keys, lowered) = match kind {
        // Root may bypass permissions only where it says that the machine is a sandbox.
        Kind::Claude => (
            launch.args(["--dangerously-skip-permissions", agreed]).env("IS_SANDBOX", "1"),
            &[SHIFT_TAB; 2][..],
            "manual mode on",
        ),
        Kind::Gemini => (launch.args(["--yolo"]), &["\x19"][..], "to accept edits"),
        Kind::OpenCode => (launch.args(["--agent", "build"]), &["\t"][..], "┃  Plan · "),
        _ => (launch.args(["--allow-all"]), &["/allow-all off", "\r"][..], "Manual Approval · "),
    };
    let agent = launch.start();
    for key in keys {
        let before = agent.pane.text();
        agent.pane.press(key);
        agent.pane.wait_until("the key to show", |screen| screen.text() != before);
    }
    agent.pane.wait_for(lowered);
    for options in [&[][..], &["--fresh"]] {
        let screen = restart(&world, &agent, options);
        assert!(screen.contains(lowered), "{screen}");
    }
}

#[test]
fn codex_comes_back_with_the_permissions_that_were_chosen_last() {
    for options in [&[][..], &["--fresh"]] {
        let world = world();
        let launch = world.real_with(Kind::Codex, world.project("api"), "agent");
        let agent = launch.args(["--dangerously-bypass-approvals-and-sandbox"]).start();
        agent.pane.type_line("/permissions");
        agent.pane.wait_for("Full Access (current)");
        agent.pane.press("4");
        agent.pane.wait_for("requested: Read Only");
        restart(&world, &agent, options);
        assert_is_read_only(&world);
    }
}

#[test]
fn codex_stays_read_only_though_that_option_is_left_out_and_its_settings_allow_all() {
    let world = world();
    write_settings(&world, ".codex/config.toml", "sandbox_mode = 'danger-full-access'\n");
    let agent = world.real_with(Kind::Codex, world.project("api"), "agent").args(["-s", "read-only"]).start();
    restart(&world, &agent, &[]);
    assert_is_read_only(&world);
}

fn assert_is_read_only(world: &World) {
    let pane = world.command(world.home(), ["attach", "agent"]).pane();
    pane.wait_for("›");
    pane.type_line("/permissions");
    pane.wait_for("Read Only (current)");
}

#[test]
fn a_pi_started_by_hand_gains_no_tool_though_its_options_are_lost() {
    let world = world();
    let agent =
        world.real_with(Kind::Pi, world.project("api"), "agent").args(["--tools", "read"]).by_hand().start();
    restart(&world, &agent, &[]);
    prints(&world, &agent);
    let tools = agent.model.requests().pop().unwrap().tools;
    assert!(tools.iter().all(|tool| tool == "read" || tool.starts_with("link_")), "{tools:?}");
}
