//! The binary, the sockets or a project's folder is moved or deleted under running agents.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixListener;

use super::*;

#[test]
fn with_the_binary_gone_agents_answer_and_are_restarted_and_the_hub_comes_back() {
    let world = world();
    let (shop, binary) = (world.project("shop"), world.home().join("downloaded"));
    world.program(world.home(), "cp").args(["-p", env!("CARGO_BIN_EXE_tieline"), "downloaded"]).run().ok();
    let run = world.program(&shop, &binary).args(["run", "--detach", "--name", "bob", "--"]);
    let bob = world.fake_with(&shop, "bob").under(run);
    let asked = world.reaches(&world.send("bob", "Which port?"), "delivered");
    fs::remove_file(binary).unwrap();

    bob.reply(&asked, "8080");
    assert_eq!(world.json(&["restart", "bob"])["resumed"], true);
    let bob = world.find_fake("bob");
    kill_hub(&world);
    assert_eq!(bob.json(&["whoami"])["name"], "bob");
}

#[test]
fn a_restart_that_could_not_start_its_program_ends_nothing() {
    let world = world();
    let shop = world.project("shop");
    install_script(&world, "wrapper", "#!/bin/sh\nexec fake-agent \"$@\"\n");
    world
        .command(&shop, ["run", "--detach", "--name", "bob", "--agent", "fake-agent", "--", "wrapper"])
        .run()
        .ok();
    let before = in_conversation(&world, "bob");
    let restart = || refused(world.tieline(["restart", "bob", "--json"]), "command_not_found");
    install_script(&world, "wrapper", "");
    assert!(refused(world.tieline(["restart", "bob", "--json"]), "cannot_start").contains("empty"));
    install_script(&world, "wrapper", "#!/usr/bin/env uninstalled-node\n");
    assert!(restart().contains("uninstalled-node"));
    fs::remove_file(world.home().with_file_name("bin").join("wrapper")).unwrap();
    assert!(restart().contains("wrapper"));
    assert_eq!(world.wait_for_state("bob", "idle")["pid"], before["pid"]);
}

#[test]
fn terminals_outlive_a_cleaner_of_temporary_files() {
    let (world, ann, bob) = pair();
    let before = each(world.list(&["ls"]), "/pid");
    for is_hub_down in [false, true] {
        let folders = [world.sockets(), world.tieline_home().join("temp").canonicalize().unwrap()];
        if is_hub_down {
            world.json(&["down"]);
        }
        for folder in folders {
            fs::remove_dir_all(folder).ok();
        }
        assert_eq!(world.json(&["resume", "shop"])["terminals"], json!([]));
        assert_eq!(each(world.list(&["ls"]), "/pid"), before);
        assert!(world.tieline(["screen", "bob"]).ok().stdout.contains("Fake agent"));
        let asked = asked(&world, &ann, "bob", "Which port?");
        bob.reply(&asked, "8080");
        world.reaches(&asked, "answered");
    }
}

#[test]
fn the_hub_and_terminals_outlive_dead_sockets_in_the_place_of_theirs() {
    let (world, ann, bob) = pair();
    let before = each(world.list(&["ls"]), "/pid");
    let folder = world.sockets();
    let sockets = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    for socket in sockets.filter(|path| path.extension() == Some("sock".as_ref())).collect::<Vec<_>>() {
        // In one step, so that nobody finds it missing.
        drop(UnixListener::bind(folder.join("dead")).unwrap());
        fs::rename(folder.join("dead"), socket).unwrap();
    }
    assert_eq!(world.json(&["resume", "shop"])["terminals"], json!([]));
    assert_eq!(each(world.list(&["ls"]), "/pid"), before);
    let asked = asked(&world, &ann, "bob", "Which port?");
    bob.reply(&asked, "8080");
    world.reaches(&asked, "answered");
}

#[test]
fn a_project_that_was_renamed_is_followed_with_its_conversations() {
    let (world, ann, _bob) = pair();
    let request = asked(&world, &ann, "bob", "Which port?");
    let before = in_conversation(&world, "bob");
    let store = world.project("shop").with_file_name("store");
    fs::rename(world.project("shop"), &store).unwrap();
    assert!(refused(world.tieline(["restart", "bob", "--json"]), "io").contains("tieline relocate"));
    world.json(&["close", "bob"]);

    world.command(&store, ["relocate", "shop"]).run().ok();
    world.command(&store, ["resume"]).run().ok();
    let bob = world.find_fake("store/bob");
    assert_eq!(resumed(&bob), first_conversation(&before));
    assert_eq!(bob.run("pwd -P").stdout.trim(), store.to_str().unwrap());
    bob.reply(&request, "8080");
    world.reaches(&request, "answered");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its file systems take only UTF-8")]
fn a_folder_whose_name_is_not_utf8_is_restarted_and_resumed() {
    let world = world();
    let folder = world.home().join(OsStr::from_bytes(b"caf\xe9"));
    fs::rename(world.project("cafe"), &folder).unwrap();
    fs::write(folder.join("menu"), "tea").unwrap();
    world.command(&folder, ["run", "--detach", "--name", "bob", "--", "fake-agent"]).run().ok();
    in_conversation(&world, "bob");
    assert_eq!(world.json(&["restart", "bob"])["resumed"], true);
    world.json(&["close", "bob"]);
    world.command(&folder, ["resume"]).run().ok();
    assert_eq!(world.find_fake("bob").run("cat menu").ok().stdout, "tea");
}

#[test]
fn a_project_goes_into_another_or_into_the_folder_above_only_if_the_person_says_so() {
    let (world, _ann, _bob) = pair();
    fs::rename(world.project("shop"), world.home().join("store")).unwrap();
    for folder in [world.project("api"), world.project("api").with_file_name("")] {
        refused(world.command(folder, ["relocate", "shop", "--json"]).run(), "wrong_state");
    }
    assert_eq!(each(world.list(&["ls"]), "/project"), ["api", "shop"]);
    world.command(world.project("api"), ["relocate", "shop", "--force"]).run().ok();
    assert_eq!(each(world.list(&["ls"]), "/project"), ["api", "api"]);
}

#[test]
fn an_agent_that_is_relocated_out_of_the_home_folder_keeps_that_home() {
    let world = world();
    world.program(world.home(), "git").args(["init", "--quiet"]).run().ok();
    let _first = world.fake(world.home(), "bob");
    let before = in_conversation(&world, "bob");
    world.json(&["close", "bob"]);
    let shop = world.project("shop");
    world.command(&shop, ["relocate", "home"]).run().ok();
    world.command(&shop, ["resume"]).run().ok();
    let bob = world.find_fake("shop/bob");
    assert_eq!(resumed(&bob), first_conversation(&before));
    assert_eq!(bob.run("echo $HOME").stdout.trim(), world.home().to_str().unwrap());
}

#[test]
fn a_project_is_not_moved_away_from_under_its_running_agents() {
    let (world, _bob) = single();
    refused(world.command(world.project("other"), ["relocate", "shop", "--json"]).run(), "wrong_state");
    assert_eq!(each(world.list(&["ls"]), "/project"), ["shop"]);
}

#[test]
fn a_restart_does_not_end_an_agent_whose_transcript_is_gone() {
    let (world, _bob) = single();
    let before = in_conversation(&world, "bob");
    fs::remove_dir_all(world.home().join(".fake-agent")).unwrap();
    assert!(refused(world.tieline(["restart", "bob", "--json"]), "cannot_resume").contains("not on disk"));
    assert_eq!(world.wait_for_state("bob", "idle")["pid"], before["pid"]);
    assert_eq!(world.json(&["restart", "bob", "--fresh"])["resumed"], false);
}

#[test]
fn a_restart_does_not_end_a_resumed_agent_whose_transcript_has_been_emptied() {
    let (world, _bob) = single();
    in_conversation(&world, "bob");
    world.json(&["restart", "bob"]);
    let before = world.terminal("bob").unwrap();
    let emptying = "for file in .fake-agent/*.jsonl; do : >$file; done";
    world.program(world.home(), "sh").args(["-c", emptying]).run().ok();
    assert!(refused(world.tieline(["restart", "bob", "--json"]), "cannot_resume").contains("not on disk"));
    assert_eq!(world.wait_for_state("bob", "idle")["generation"], before["generation"]);
}

#[test]
fn a_restart_into_a_conversation_that_is_gone_says_that_it_failed() {
    let (world, _bob) = single();
    in_conversation(&world, "bob");
    world.json(&["close", "bob"]);
    fs::remove_dir_all(world.home().join(".fake-agent")).unwrap();
    assert!(refused(world.tieline(["restart", "bob", "--json"]), "cannot_start").contains("no conversation"));
}

#[test]
fn a_ledger_that_was_moved_away_is_missed_and_so_are_its_terminals() {
    let (world, bob) = single();
    let terminal = world.terminal("bob").unwrap();
    bob.print("Only bob shows this");
    let (ledger, aside) = (world.tieline_home().join("ledger.sqlite"), world.home().join("aside"));
    world.json(&["down"]);
    fs::rename(&ledger, &aside).unwrap();
    assert!(world.tieline(["ls"]).ok().stderr.contains(&format!("still run: {}.", id(&terminal))));
    let pane = world.command(world.home(), ["attach", id(&terminal)]).pane();
    pane.wait_for("Only bob shows this");
    fs::remove_file(&ledger).unwrap();
    assert!(world.tieline(["ls"]).ok().stderr.contains("has been moved or deleted"));
    assert!(
        refused(world.tieline(["link", "send", "bob", "Hello", "--json"]), "ledger")
            .contains("moved or deleted")
    );
}

#[test]
fn a_message_that_is_sent_after_the_ledgers_log_was_deleted_outlasts_a_crash() {
    let (world, bob) = single();
    bob.work();
    fs::remove_file(world.tieline_home().join("ledger.sqlite-wal")).unwrap();
    let sent = world.send("bob", "Do not lose this");
    kill_hub(&world);
    bob.finish();
    world.reaches(&sent, "delivered");
}

#[test]
fn agents_answer_and_the_hub_comes_back_after_the_programs_in_the_home_were_deleted() {
    let (world, bob) = single();
    let home = world.tieline_home();
    for folder in ["bin", "program"] {
        fs::remove_dir_all(home.join(folder)).unwrap();
        world.until("the agents' program", || home.join("bin/tieline-agent").exists().then_some(()));
        assert_eq!(bob.json(&["whoami"])["name"], "bob");
        assert!(home.join("hub.binary").exists());
    }
}

#[test]
fn an_agent_that_was_restarted_after_a_backup_still_runs_once_that_is_restored() {
    let restores = ["cp ~/backup/ledger.sqlite .", "rm -r run count ledger.sqlite; cp -R ~/backup/* ."];
    for (restore, was_closed) in restores.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let (world, _bob) = single();
        let in_home =
            |script: &str| world.program(world.tieline_home(), "sh").args(["-ec", script]).run().ok();
        in_conversation(&world, "bob");
        if was_closed {
            world.json(&["close", "bob"]);
        }
        world.json(&["down"]);
        in_home("mkdir ~/backup; cp -Rp count ledger.sqlite ~/backup");
        world.json(&["restart", "bob"]);
        let pid = world.json(&["restart", "bob"])["pid"].as_u64().unwrap();
        world.json(&["down"]);
        in_home(restore);

        world.wait_for_state("bob", "idle");
        assert_eq!(world.terminal("bob").unwrap()["pid"], pid);
        world.reaches(&world.send("bob", "Still there?"), "delivered");
        world.json(&["close", "bob"]);
        assert!(!tieline_agents::process::is_alive(pid as u32));
    }
}

#[test]
fn doctor_finds_that_the_program_which_agents_call_is_damaged() {
    let (world, _bob) = single();
    let kept = world.tieline_home().join("program/tieline");
    let damaged = kept.with_extension("damaged");
    fs::write(&damaged, [0; 100]).unwrap();
    fs::rename(damaged, kept).unwrap();
    assert!(world.tieline(["doctor"]).exits(1).stdout.contains("damaged program"));
}
