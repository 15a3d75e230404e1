//! From a team file to landed work, in a repository that needs an ignored file and a set-up step.

use std::fs;

use tieline_testkit::{Call, reply_command};

use crate::support::land;
use crate::*;

const TEAM: &str = r#"[worktree]
setup = "mkdir deps && cp .env deps/installed"

[agents.lead]
command = "claude"
role = "You split the work."

[agents.reviewer]
command = "codex --sandbox read-only"
role = "You review diffs."

[[links]]
from = "lead"
to = "reviewer"
both_ways = true
"#;

#[test]
fn a_team_starts_from_its_file_and_both_helpers_work_lands() {
    let world = world();
    let project = world.project("api");
    let files = [
        ("prices.txt", "tea 3\n"),
        (".gitignore", ".env\ndeps/\n"),
        (".worktreeinclude", ".env\n"),
        (".env", "PORT=8080\n"),
        ("tieline.toml", TEAM),
    ];
    files.iter().for_each(|(name, text)| fs::write(project.join(name), text).unwrap());
    let shell = |line: &str| world.program(&project, "sh").args(["-c", line]).run().ok().stdout;
    shell("git config --global user.name Ann && git config --global user.email ann@example.com");
    shell("git add . && git commit --message Start");

    // Both Claude Codes share a model, and so do both Codexes.
    let launches = [Kind::Claude, Kind::Codex].map(|kind| world.real_with(kind, &project, kind.program()));
    launches.iter().for_each(|launch| launch.write_settings());
    let [claude, codex] = launches.each_ref().map(|launch| launch.model().clone());
    // The person lets Claude Code run these two commands, as one does for a helper.
    fs::create_dir(project.join(".claude")).unwrap();
    let allowed = r#"{"permissions":{"defaultMode":"acceptEdits","allow":["Bash(grep:*)","Bash(echo:*)"]}}"#;
    fs::write(project.join(".claude/settings.json"), allowed).unwrap();
    shell("git add . && git commit --message Allow");
    let signed_in = |call: Call| {
        launches
            .iter()
            .flat_map(|it| it.environment())
            .fold(call, |call, (name, value)| call.env(name, value))
    };
    signed_in(world.command(&project, ["team", "up", "--yes"])).run().ok();

    let verbs = verbs(&world, Kind::Codex);
    let work = |price: u32, verbs: &str| {
        format!(
            "grep -q 8080 deps/installed && echo 'tea {price}' > prices.txt && {verbs} link send reviewer 'Review {price}' --diff"
        )
    };
    let delegate = "tieline-agent link delegate claude 'Raise to four' --worktree \
        && tieline-agent link delegate codex 'Raise to five' --worktree";
    claude.when("Split the work", move |_| Turn::run(delegate));
    let (four, five) = (work(4, "tieline-agent"), work(5, &verbs));
    claude.when("Raise to four", move |prompt| {
        Turn::run(format!("{four} && {}", reply_command(prompt, "Four")))
    });
    codex.when("Raise to five", move |prompt| {
        Turn::run(format!("{five} && {}", reply_command(prompt, "Five")))
    });
    for price in [4, 5] {
        let copy =
            |prompt: &str| prompt.split_once("copy is at ").unwrap().1.lines().next().unwrap().to_owned();
        codex.when(&format!("Review {price}"), move |prompt| Turn::run(format!("cat '{}'", copy(prompt))));
        codex.when_result(&format!("+tea {price}"), move |_| Turn::say(format!("Price {price} is fine")));
    }
    world.wait_for_state("lead", "idle");
    world.json(&["prompt", "lead", "Split the work"]);
    let delegations = || {
        world.list(&["pending"]).into_iter().filter(|need| need["kind"] == "delegation").collect::<Vec<_>>()
    };
    for task in world.until("both delegations", || Some(delegations()).filter(|it| it.len() == 2)) {
        world.json(&["approve", id(&task)]);
    }
    claude.wait_for_prompt("Price 4 is fine");
    codex.wait_for_prompt("Price 5 is fine");
    assert!(claude.wait_for_prompt("\nFive\n").contains("on the branch tieline/codex"));
    assert!(format!("{:?}", claude.requests()).contains("You split the work."));
    assert!(format!("{:?}", codex.requests()).contains("You review diffs."));

    world.json(&["wait", "claude"]);
    land(&world, "claude", &[]).ok();
    codex.when("conflicts in: prices.txt", |prompt| {
        let resolve = "grep -q '^<<<<<<<' prices.txt && echo 'tea 9' > prices.txt && ! git commit -qam Try";
        Turn::run(format!("{resolve} && {}", reply_command(prompt, "Resolved")))
    });
    world.json(&["wait", "codex"]);
    assert_eq!(land(&world, "codex", &[]).exits(1).json()["error"]["code"], "conflict");
    let request = land(&world, "codex", &["--hand-back"]).exits(3).json()["request"].clone();
    assert_eq!(world.reaches(&request, "answered")["reply"]["body"], "Resolved");
    world.json(&["wait", "codex"]);
    land(&world, "codex", &[]).ok();

    for helper in ["claude", "codex"] {
        assert!(world.tieline(["rm", helper]).ok().stdout.contains("is removed. No branch"));
    }
    assert_eq!(
        shell("cat prices.txt; git status --porcelain; git branch --list 'tieline/*'; git ls-files .env"),
        "tea 9\n"
    );
    assert_eq!(shell("git worktree list").lines().count(), 1);
    assert_eq!(fs::read_dir(world.tieline_home().join("worktrees")).unwrap().count(), 0);
}
