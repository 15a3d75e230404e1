//! A ledger that cannot be written, or must not be.

use super::*;

#[test]
fn a_send_that_cannot_be_stored_is_refused_with_the_cause_and_never_typed() {
    let (world, bob) = single();
    world.json(&["down"]);
    // The hub that this starts cannot make a file of over 256 KiB.
    world.program(world.home(), "bash").args(["-c", "ulimit -f 256; tieline ls"]).run().ok();
    let sending =
        world.command(world.home(), ["link", "send", "bob", "-", "--json"]).stdin("x".repeat(500_000));
    assert!(refused(sending.run(), "ledger").contains("ledger.sqlite"));
    world.reaches(&world.send("bob", "the next one"), "delivered");
    assert_eq!(
        (bob.prompts().len(), world.json(&["link", "status"])["sent"].as_array().unwrap().len()),
        (1, 1)
    );
}

#[test]
fn a_body_with_a_zeroed_sector_is_neither_accepted_nor_typed() {
    let (world, bob) = single();
    let zeroed = format!("step 1{}step 99", "\0".repeat(512));
    let sending = world.command(world.home(), ["link", "send", "bob", "-", "--json"]).stdin(zeroed.clone());
    refused(sending.run(), "not_utf8");
    bob.work();
    let sent = world.reaches(&world.send("bob", "every step"), "working");
    world.json(&["down"]);
    let ledger = rusqlite::Connection::open(world.tieline_home().join("ledger.sqlite")).unwrap();
    ledger.execute("UPDATE messages SET body = ?", [zeroed]).unwrap();
    drop(ledger);
    bob.finish();
    assert_eq!(world.reaches(&sent, "damaged")["state"], "failed");
    assert_eq!(bob.typed(), "");
}

#[test]
fn a_command_that_fails_halfway_changes_nothing_and_the_hub_goes_on() {
    let (world, ann, bob) = pair();
    world.json(&["down"]);
    // A send stores its link first, and then its message.
    let fault = "CREATE TRIGGER fault BEFORE INSERT ON messages WHEN new.body = 'cursed'
                 BEGIN SELECT raise(ABORT, 'a bad sector'); END";
    rusqlite::Connection::open(world.tieline_home().join("ledger.sqlite"))
        .unwrap()
        .execute(fault, [])
        .unwrap();
    world.json(&["ls"]);
    assert!(refused(ann.attempt(&["link", "send", "bob", "cursed"]), "ledger").contains("a bad sector"));
    assert!(world.list(&["links"]).is_empty());
    world.reaches(&ann.tell("bob", "harmless"), "delivered");
    assert_eq!((bob.prompts().len(), hubs(&world).len()), (1, 2));
}

#[test]
fn a_damaged_or_newer_ledger_is_reported_and_left_untouched() {
    let world = world();
    let files = ["ledger.sqlite", "ledger.sqlite-wal"].map(|name| world.tieline_home().join(name));
    let is_refused_as = |cause: &str| {
        let contents = || files.each_ref().map(|file| fs::read(file).unwrap_or_default());
        let before = contents();
        let refusal = refused(world.tieline(["ls", "--json"]), "ledger");
        assert!(refusal.contains("ledger.sqlite") && refusal.contains(cause), "{refusal}");
        assert!(contents() == before, "{refusal}");
    };
    world.json(&["ls"]);
    world.json(&["down"]);
    let sound = fs::read(&files[0]).unwrap();
    let (start, last_page) = sound.split_at(sound.len() - 4096);
    let overwritten = [start, &vec![0xff; last_page.len()]].concat();
    for damaged in ["not a database ".repeat(100).as_bytes(), start, &overwritten, b""] {
        fs::write(&files[0], damaged).unwrap();
        is_refused_as("is damaged");
    }

    fs::write(&files[0], sound).unwrap();
    for (format, cause) in [(1000, "newer Tieline"), (0, "other database")] {
        // As a crash leaves it, with the change in the write-ahead log.
        let ledger = rusqlite::Connection::open(&files[0]).unwrap();
        ledger.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
        ledger.pragma_update(None, "user_version", format).unwrap();
        drop(ledger);
        is_refused_as(cause);
    }
}

#[test]
fn no_send_is_taken_once_the_ledgers_log_has_been_damaged_and_the_rest_of_the_ledger_outlasts_it() {
    for kept in [0, 1] {
        let (world, _bob) = single();
        let log = world.tieline_home().join("ledger.sqlite-wal");
        let first = world.reaches(&world.send("bob", "one"), "delivered");
        world.json(&["down"]);
        world.send("bob", "two");
        fs::write(&log, vec![0; kept * fs::read(&log).unwrap().len()]).unwrap();
        refused(world.tieline(["link", "send", "bob", "three", "--json"]), "ledger");
        assert!(world.tieline(["doctor"]).exits(1).stdout.contains("have been damaged"));
        world.json(&["down"]);
        assert_eq!(world.status(&first)["state"], "delivered");
    }
}

#[test]
fn no_send_is_taken_once_another_file_has_replaced_the_ledger() {
    let (world, _bob) = single();
    let ledger = world.tieline_home().join("ledger.sqlite");
    let backup = world.home().join("backup");
    fs::copy(&ledger, &backup).unwrap();
    fs::rename(backup, ledger).unwrap();
    assert!(refused(world.tieline(["link", "send", "bob", "hello", "--json"]), "ledger").contains("moved"));
}

#[test]
#[cfg(target_os = "linux")]
fn in_a_read_only_home_with_no_hub_the_person_still_reaches_their_terminals_and_no_agent_does() {
    let (world, ann, bob) = pair();
    let terminal = world.terminal("bob").unwrap();
    bob.print("Only bob shows this");
    world.json(&["down"]);
    let read_only = r#"mount --bind "$TIELINE_HOME" "$TIELINE_HOME" && mount -o remount,bind,ro "$TIELINE_HOME" &&
        exec unshare --map-user="$0" tieline "$@""#;
    let user = rustix::process::geteuid().as_raw().to_string();
    let unshare = ["--map-root-user", "--mount", "sh", "-c", read_only, &user];
    let tieline = |args: &[&str]| world.program(world.home(), "unshare").args(unshare).args(args);

    let listing = tieline(&["ls"]).pane();
    assert_eq!(listing.wait_exit(), 1);
    assert!(listing.text().contains("Read-only") && listing.text().replace('\n', "").contains(id(&terminal)));
    let pane = tieline(&["attach", id(&terminal)]).pane();
    pane.wait_for("Only bob shows this");
    pane.type_text("draft");
    pane.press("\x1c");
    assert_eq!(pane.wait_exit(), 0);

    // The agent has a terminal for its input, and has dropped its ticket.
    let words = tieline_testkit::shell_line(unshare);
    let attach =
        format!("env -u {} unshare {words} attach {}", tieline_protocol::TICKET_VARIABLE, id(&terminal));
    assert!(ann.run(&format!("{attach} </dev/ptmx")).exits(1).stderr.contains("Read-only"));
}
