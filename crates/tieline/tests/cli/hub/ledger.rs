//! A ledger that cannot be written, or must not be.

use serde_json::json;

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

/// Runs the script with a disk of 2 MiB for Tieline's home. Returns what it printed.
#[cfg(target_os = "linux")]
fn on_a_small_disk(world: &World, script: &str) -> Outcome {
    // The inner namespace gives back the user's own id, and with it their folder in /tmp.
    let mount =
        r#"mount -t tmpfs -o size=2m disk "$TIELINE_HOME" && exec unshare --map-user="$0" sh -c "$1""#;
    let script = format!(r#"tieline ls >/dev/null; readlink "$TIELINE_HOME/temp" >temp; {script}"#);
    let user = rustix::process::geteuid().as_raw().to_string();
    let unshare = ["--map-root-user", "--mount", "sh", "-c", mount, &user, &script];
    let outcome = world.program(world.home(), "unshare").args(unshare).run();
    let temp = fs::read_to_string(world.home().join("temp")).unwrap();
    std::os::unix::fs::symlink(temp.trim_end(), world.tieline_home().join("temp")).unwrap();
    outcome.ok()
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_refuses_the_send_with_the_cause_until_there_is_room() {
    let world = world();
    let script = r#"
        tieline run --detach --name cat -- cat >/dev/null
        cat /dev/zero >"$TIELINE_HOME/filler"
        tieline link send cat "with no room" --json >refused
        tieline link send cat "still with none" --json >refused-again
        rm "$TIELINE_HOME/filler"
        tieline link send cat "with room" >/dev/null && tieline link status --json"#;
    let board = on_a_small_disk(&world, script).json();
    for refusal in
        ["refused", "refused-again"].map(|file| fs::read_to_string(world.home().join(file)).unwrap())
    {
        assert!(refusal.contains("disk is full"), "{refusal}");
    }
    let bodies: Vec<_> = board["sent"].as_array().unwrap().iter().map(|message| &message["body"]).collect();
    assert_eq!(bodies, ["with room"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_send_too_large_for_the_disk_leaves_its_room_to_smaller_ones() {
    let script = r#"
        set -e
        tieline run --detach --name cat -- cat >/dev/null
        tieline link send cat before >/dev/null
        head -c 600000 /dev/zero >"$TIELINE_HOME/room"
        cat /dev/zero >"$TIELINE_HOME/filler" || rm "$TIELINE_HOME/room"
        if seq 140000 | tieline link send cat - 2>refused; then exit 1; fi
        grep -q 'disk is full' refused
        tieline link send cat after >/dev/null
        kill -9 $(sed -n 's/.*listening.*=//p' "$TIELINE_HOME/hub.log")
        tieline link status --json"#;
    let board = on_a_small_disk(&world(), script).json();
    let bodies = board["sent"].as_array().unwrap().iter().map(|message| message["body"].as_str().unwrap());
    assert_eq!(BTreeSet::from_iter(bodies), ["after", "before"].into());
}

#[test]
#[cfg(target_os = "linux")]
fn the_ledgers_log_does_not_fill_a_disk_that_has_room_for_the_ledger() {
    let script = r#"
        set -e
        tieline run --detach --name cat -- cat >/dev/null
        for number in $(seq 45); do tieline link send cat "note $number" --no-reply; done"#;
    on_a_small_disk(&world(), script);
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_full_disk_the_person_still_reaches_their_terminals_and_can_make_room_in_one() {
    let script = r#"
        set -e
        for name in first second; do tieline run --detach --name $name -- sh -c 'echo up; exec sh' >/dev/null; done
        before_filling
        cat /dev/zero >"$TIELINE_HOME/filler" || true
        after_filling
        tieline ls 2>&1 | grep -q 'is full'
        tieline screen second | grep -q up
        tieline close first >/dev/null
        if tieline restart second; then exit 1; fi
        echo 'rm "$TIELINE_HOME/filler"; exit' | tieline attach second >/dev/null
        tieline config set loop_guard.minutes 5 >/dev/null
        tieline down >/dev/null
        tieline ls --json"#;
    let kill = r#"kill -9 $(sed -n 's/.*listening.*=//p' "$TIELINE_HOME/hub.log")"#;
    for (before, after) in [("", ""), ("", kill), ("tieline down >/dev/null", "")] {
        let script = script.replace("before_filling", before).replace("after_filling", after);
        let terminals = on_a_small_disk(&world(), &script).json();
        let states: Vec<_> = terminals.as_array().unwrap().iter().map(|it| &it["state"]).collect();
        assert_eq!(states, ["closed"; 2], "{before}{after}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn what_happened_on_a_full_disk_outlasts_the_hubs_end() {
    let script = r#"
        set -e
        tieline run --detach --name last -- cat >/dev/null
        cat /dev/zero >"$TIELINE_HOME/filler" || true
        tieline ls 2>&1 | grep -q 'is full'
        tieline close last >/dev/null
        tieline down >/dev/null
        cp "$TIELINE_HOME"/ledger.sqlite* ."#;
    let world = world();
    on_a_small_disk(&world, script);
    let ledger = rusqlite::Connection::open(world.home().join("ledger.sqlite")).unwrap();
    assert_eq!(ledger.query_row("SELECT closed_at > 0 FROM terminals", [], |row| row.get(0)), Ok(true));
}

#[test]
#[cfg(target_os = "linux")]
fn a_conversation_that_began_on_a_full_disk_outlasts_a_crash() {
    let world = world();
    fs::rename(world.tieline_home().join("agents"), world.home().join("agents")).unwrap();
    let script = r#"
        set -e
        cp -R agents "$TIELINE_HOME"
        tieline run --detach --name bob -- fake-agent >/dev/null
        tieline wait bob >/dev/null
        cat /dev/zero >"$TIELINE_HOME/filler" || true
        tieline ls 2>&1 | grep -q 'is full'
        is_resumable() { until tieline ls --json 2>/dev/null | grep -q '"resumable": *true'; do sleep 0.05; done; }
        { printf 'hello\r'; is_resumable; tieline close bob >&2; } | tieline attach bob >/dev/null || true
        kill -9 $(sed -n 's/.*listening.*=//p' "$TIELINE_HOME/hub.log")
        rm "$TIELINE_HOME/filler"
        tieline ls >/dev/null
        tieline restart bob --json
        tieline close bob >/dev/null
        tieline down >/dev/null"#;
    assert_eq!(on_a_small_disk(&world, script).json()["resumed"], true);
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
    assert!(refused(ann.attempt(&["link", "read", "bob", "--screen"]), "quarantined").contains("backup"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_device_can_be_revoked_on_a_full_disk_and_stays_so() {
    let world = world();
    let ledger = world.home().join("paired");
    world.json(&["ls"]);
    world.json(&["down"]);
    fs::copy(world.tieline_home().join("ledger.sqlite"), &ledger).unwrap();
    let pairing = "INSERT INTO devices VALUES ('d-22222222', 'lost', 'control', 0, 'digest', NULL)";
    rusqlite::Connection::open(&ledger).unwrap().execute(pairing, []).unwrap();
    fs::remove_file(world.tieline_home().join("temp")).unwrap();
    let script = r#"
        set -e
        tieline down >/dev/null
        rm -r "$TIELINE_HOME/count"; cp paired "$TIELINE_HOME/ledger.sqlite"
        tieline devices | grep -q lost
        cat /dev/zero >"$TIELINE_HOME/filler" || true
        tieline revoke lost >/dev/null
        kill -9 $(sed -n 's/.*listening.*=//p' "$TIELINE_HOME/hub.log" | tail -1)
        rm "$TIELINE_HOME/filler"
        tieline devices --json
        tieline down >/dev/null"#;
    assert_eq!(on_a_small_disk(&world, script).json()["devices"], json!([]));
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
fn no_send_is_taken_once_the_ledgers_log_has_been_damaged_and_the_rest_of_the_ledger_outlasts_it() {
    for kept in [0, 1] {
        let (world, _bob) = single();
        let log = world.tieline_home().join("ledger.sqlite-wal");
        let first = world.reaches(&world.send("bob", "one"), "delivered");
        world.json(&["down"]);
        world.send("bob", "two");
        fs::write(&log, vec![0; kept * fs::read(&log).unwrap().len()]).unwrap();
        refused(world.tieline(["link", "send", "bob", "three", "--json"]), "ledger");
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
