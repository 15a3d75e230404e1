//! `doctor`.

use std::fs;

use super::*;

/// Each check of that agent or terminal, as "name: verdict".
#[track_caller]
fn verdicts(checkups: &Value, name: &str) -> Vec<String> {
    let checkup = checkups.as_array().unwrap().iter().find(|it| it["name"] == name).expect(name);
    let checks = checkup["checks"].as_array().unwrap();
    checks.iter().map(|check| format!("{}: {}", text(&check["name"]), text(&check["verdict"]))).collect()
}

/// On a `PATH` without the machine's real agents.
fn doctor(world: &World) -> Outcome {
    let line = r#"PATH=$(dirname "$(command -v tieline)") tieline doctor --json"#;
    world.program(world.home(), "sh").args(["-c", line]).run()
}

#[test]
fn each_check_tells_a_sound_agent_from_an_ailing_one() {
    let (world, ann, bob) = pair();
    world.reaches(&world.send("ann", "hello"), "delivered");
    let sound = doctor(&world).ok().json();
    assert_eq!(verdicts(&sound["agents"], "fake-agent"), ["Installed: ok", "Version: ok"]);
    assert_eq!(verdicts(&sound["agents"], "Claude Code"), ["Installed: note"]);
    assert_eq!(verdicts(&sound["terminals"], "api/ann"), ["Screen: ok", "Transcript: ok", "Reply path: ok"]);

    bob.open_dialog("Go on?");
    world.wait_for_state("bob", "blocked");
    assert_eq!(verdicts(&doctor(&world).ok().json()["terminals"], "shop/bob")[0], "Screen: note");

    let contract = world.tieline_home().join("agents/fake-agent.toml");
    let changed = fs::read_to_string(&contract).unwrap().replace("1.2.3", "1.0.0");
    fs::write(contract, "skills_folder = '${HOME}/skills'\n".to_owned() + &changed).unwrap();
    bob.show_unknown_screen();
    ann.work();
    world.wait_for_state("ann", "working");
    ann.finish();
    fs::remove_dir_all(world.home().join(".fake-agent")).unwrap();
    let lost = "PATH=/nowhere exec $(command -v fake-agent)";
    world
        .command(world.project("api"), ["run", "--detach", "--name", "cy", "--", "sh", "-c", lost])
        .run()
        .ok();
    for (name, state) in [("ann", "idle"), ("bob", "unknown"), ("cy", "idle")] {
        world.wait_for_state(name, state);
    }
    let ailing = doctor(&world).exits(1).json();
    assert_eq!(verdicts(&ailing["agents"], "fake-agent")[1..], ["Version: warning", "Skill: note"]);
    assert_eq!(verdicts(&ailing["terminals"], "shop/bob")[0], "Screen: failed");
    assert_eq!(verdicts(&ailing["terminals"], "api/ann")[1], "Transcript: failed");
    assert_eq!(verdicts(&ailing["terminals"], "api/cy")[2], "Reply path: failed");
    world.json(&["skill", "install"]);
    assert_eq!(verdicts(&doctor(&world).json()["agents"], "fake-agent")[2], "Skill: ok");
}

#[test]
fn each_trouble_says_why_and_offers_a_fix_that_works() {
    let (world, ann, bob) = pair();
    let troubles = || doctor(&world).json()["troubles"].as_array().unwrap().clone();
    let first_is = |why: &str| {
        world.until(why, || troubles().into_iter().next().filter(|it| text(&it["text"]).contains(why)))
    };
    let labels = |trouble: &Value| each(trouble["actions"].clone(), "/label");
    let fix = |trouble: &Value| {
        world.program(world.home(), "sh").args(["-c", text(&trouble["actions"][0]["line"])]).run().ok();
    };
    asked(&world, &ann, "bob", "Which port?");
    assert_eq!(labels(&first_is("gone idle without answering")), ["Nudge", "Stop waiting"]);
    let back = asked(&world, &bob, "ann", "Which host?");
    let circle = first_is("has asked the next");
    assert_eq!(text(&circle["title"]).matches(" → ").count(), 2);
    ann.work();
    bob.work();
    world.until("working agents to be no trouble", || troubles().is_empty().then_some(()));

    ann.reply(&back, "localhost");
    bob.finish();
    world.reaches(&back, "answered");
    resumable(&world, "bob");
    world.json(&["close", "bob"]);
    let closed = first_is("No agent runs in shop/bob.");
    assert_eq!(labels(&closed), ["Resume team", "Clear", "Stop waiting"]);
    world.json(&["restart", "bob"]);
    fix(&first_is("Both ends are back."));
    first_is("gone idle without answering");
    world.json(&["close", "bob"]);
    fix(&closed);

    let bob = world.find_fake("bob");
    bob.wait_for_prompt("resumed your team");
    bob.open_dialog("Delete it?");
    world.reaches(&ann.tell("bob", "hello"), "dialog");
    assert_eq!(labels(&first_is("Delete it?")), ["Open", "Cancel"]);
}

#[test]
fn a_bug_report_has_the_recording_without_a_secret_even_one_that_wraps() {
    let (world, bob) = single();
    bob.print(&format!("before\n\nkey sk-ant-api03-{}\n\nafter", "Zq7".repeat(60)));
    let line = r#"PATH=$(dirname "$(command -v tieline)") tieline doctor bob --report"#;
    let report = world.program(world.home(), "sh").args(["-c", line]).run().ok().stdout;
    for part in ["Agent: fake-agent", "expect: idle, empty", "|before", "|[masked secret]", "|after"] {
        assert!(report.contains(part), "{report}");
    }
    assert!(!report.contains("Zq7"), "{report}");
}
