//! A ledger that is restored from a backup repeats nothing, and gives back no access.

use serde_json::json;

use super::*;

#[test]
fn a_restored_backup_types_nothing_again_and_gives_back_no_access() {
    let (world, ann, bob) = pair();
    let (ledger, backup) = (world.tieline_home().join("ledger.sqlite"), world.home().join("backup"));
    let devices = || world.json(&["devices"])["devices"].as_array().unwrap().len();
    world.json(&["connect", "ann", "bob", "--for", "send,read-screen"]);
    world.json(&["connect", "bob", "ann", "--mode", "confirm"]);
    let held = bob.tell("ann", "not yet approved");
    bob.work();
    world.wait_for_state("bob", "working");
    let queued = [ann.tell("bob", "first words"), world.send("bob", "second words")];
    world.json(&["down"]);
    let pairing = "INSERT INTO devices VALUES ('d' || substr(?, 2), 'phone', 'control', 0, 'digest', NULL)";
    rusqlite::Connection::open(&ledger).unwrap().execute(pairing, [id(&held)]).unwrap();
    fs::copy(&ledger, &backup).unwrap();

    bob.finish();
    queued.iter().for_each(|message| drop(world.reaches(message, "delivered")));
    assert_eq!(devices(), 1);
    world.json(&["down"]);
    fs::copy(&backup, &ledger).unwrap();

    // The transcript then shows that they arrived.
    for message in &queued {
        world.reaches(message, "delivered");
        assert!(world.tieline(["log", id(message)]).ok().stdout.contains("is a restored backup"));
    }
    let read = || ann.attempt(&["link", "read", "bob", "--screen"]);
    assert!(refused(read(), "quarantined").contains("backup"));
    world.json(&["relink"]);
    refused(read(), "not_permitted");
    world.reaches(&held, "review");
    assert_eq!(devices(), 0);

    // It is taken for a backup only once.
    let warns = || world.tieline(["ls"]).ok().stderr.contains("Messages may be missing");
    assert!(warns());
    world.json(&["config", "set", "links.auto_approve", "true"]);
    world.json(&["down"]);
    assert!(!warns());
    let new = ann.tell("bob", "something new");
    world.reaches(&new, "approval");
    world.json(&["approve", id(&new)]);
    world.reaches(&new, "delivered");
    assert_eq!([bob.count("first words"), bob.count("second words")], [1, 1]);
}

#[test]
fn a_backup_of_the_whole_state_folder_gives_back_no_access_however_it_is_restored() {
    let (world, ann, _bob) = pair();
    let in_home = |script: &str| world.program(world.tieline_home(), "sh").args(["-ec", script]).run().ok();
    for restore in ["cp -Rp ~/backup/* .", "rm -r count ledger.sqlite; cp -Rp ~/backup/* ."] {
        world.json(&["connect", "ann", "bob", "--for", "send,read-screen"]);
        world.json(&["down"]);
        in_home("rm -rf ~/backup; mkdir ~/backup; cp -Rp count ledger.sqlite ~/backup");
        ann.json(&["link", "read", "bob", "--screen"]);
        world.json(&["disconnect", "ann", "bob"]);
        world.json(&["down"]);
        in_home(restore);
        assert!(refused(ann.attempt(&["link", "read", "bob", "--screen"]), "quarantined").contains("backup"));
        world.json(&["relink"]);
    }
}

#[test]
fn a_backup_without_a_log_that_is_copied_over_the_open_ledger_gives_back_no_access() {
    let (world, ann, _bob) = pair();
    let (ledger, backup) = (world.tieline_home().join("ledger.sqlite"), world.home().join("backup"));
    world.json(&["connect", "ann", "bob", "--for", "send,read-screen"]);
    world.json(&["down"]);
    fs::copy(&ledger, &backup).unwrap();
    world.json(&["disconnect", "ann", "bob"]);
    world.json(&["down"]);
    world.json(&["ls"]);
    let hub = json!(hubs(&world).last());
    signal(&hub, Signal::STOP);
    fs::copy(&backup, &ledger).unwrap();
    signal(&hub, Signal::CONT);
    world.until("the warning", || world.tieline(["ls"]).stderr.contains("a backup").then_some(()));
    assert!(refused(ann.attempt(&["link", "read", "bob", "--screen"]), "quarantined").contains("backup"));
}

#[test]
fn a_backup_that_is_copied_over_the_open_ledger_gives_back_no_access() {
    let (world, ann, _bob) = pair();
    let in_home = |script: &str| world.program(world.tieline_home(), "sh").args(["-ec", script]).run().ok();
    world.json(&["connect", "ann", "bob", "--for", "send,read-screen"]);
    let hub = json!(hubs(&world)[0]);
    let while_stopped = |script: &str| {
        signal(&hub, Signal::STOP);
        in_home(script);
        signal(&hub, Signal::CONT);
    };
    while_stopped("mkdir ~/backup; cp ledger.sqlite* ~/backup");
    world.json(&["disconnect", "ann", "bob"]);
    let count = || in_home("ls count").stdout;
    let (before, mut minutes) = (count(), 1..);
    world.until("the ledger to count on", || {
        world.json(&["config", "set", "loop_guard.minutes", &minutes.next()?.to_string()]);
        (count() != before).then_some(())
    });
    while_stopped("cp ~/backup/* .");
    world.until("the warning", || world.tieline(["ls"]).stderr.contains("a backup").then_some(()));
    assert!(refused(ann.attempt(&["link", "read", "bob", "--screen"]), "quarantined").contains("backup"));
}

#[test]
fn what_was_approved_or_answered_after_a_backup_does_not_go_again() {
    let (world, ann, bob) = pair();
    let (ledger, backup) = (world.tieline_home().join("ledger.sqlite"), world.home().join("backup"));
    bob.work_on_next_prompt();
    let request = world.reaches(&ann.ask("bob", "Which port?"), "delivered");
    world.json(&["connect", "bob", "ann", "--mode", "confirm"]);
    let held = bob.tell("ann", "Held words");
    let task = ann.json(&["link", "delegate", "fake-agent", "A task", "--new"]);
    world.json(&["down"]);
    fs::copy(&ledger, &backup).unwrap();
    world.json(&["approve", id(&held)]);
    world.reaches(&held, "delivered");
    bob.say("8080");
    bob.finish();
    world.until("the printed reply", || world.status(&request)["reply"].is_object().then_some(()));
    world.json(&["down"]);
    fs::copy(&backup, &ledger).unwrap();

    world.reaches(&held, "delivered");
    assert_eq!(ann.typed().matches("Held words").count(), 1);
    assert!(world.status(&task)["reason"]["text"].as_str().unwrap().contains("delivered already"));
    world.json(&["relink"]);
    world.reaches(&world.json(&["link", "send", "bob", "Later", "--no-reply"]), "delivered");
    assert_eq!(world.status(&request)["reply"], Value::Null);
}

#[test]
fn a_link_that_was_cut_after_a_backup_is_not_made_again_unasked() {
    let (world, ann, _bob) = pair();
    let (ledger, backup) = (world.tieline_home().join("ledger.sqlite"), world.home().join("backup"));
    world.json(&["down"]);
    fs::copy(&ledger, &backup).unwrap();
    world.json(&["connect", "ann", "bob"]);
    world.json(&["disconnect", "ann", "bob"]);
    world.json(&["down"]);
    fs::copy(&backup, &ledger).unwrap();
    assert_eq!(ann.tell("bob", "hello")["reason"]["code"], "link_requested");
}

#[test]
fn a_link_that_was_removed_in_a_lost_log_waits_for_the_person_through_any_restart() {
    let (world, ann, _bob) = pair();
    world.json(&["down"]);
    world.json(&["connect", "ann", "bob"]);
    world.json(&["disconnect", "ann", "bob"]);
    fs::write(world.tieline_home().join("ledger.sqlite-wal"), "").unwrap();
    refused(world.tieline(["link", "send", "bob", "refused", "--json"]), "ledger");
    world.json(&["down"]);
    world.reaches(&world.send("bob", "taken"), "delivered");
    world.json(&["down"]);
    assert!(world.tieline(["ls"]).stderr.contains("New links wait for you"));
    let held = ann.tell("bob", "held");
    world.reaches(&held, "link_requested");
    world.json(&["config", "set", "links.auto_approve", "true"]);
    world.reaches(&held, "delivered");
    assert_eq!(world.tieline(["ls"]).stderr, "");
}
