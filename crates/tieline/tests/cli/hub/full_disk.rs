//! The ledger's disk is full, or nearly so.

use serde_json::json;

use super::*;

/// Runs the script with a disk of 2 MiB for Tieline's home. Returns what it printed.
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
fn the_ledgers_log_does_not_fill_a_disk_that_has_room_for_the_ledger() {
    let script = r#"
        set -e
        tieline run --detach --name cat -- cat >/dev/null
        for number in $(seq 45); do tieline link send cat "note $number" --no-reply; done"#;
    on_a_small_disk(&world(), script);
}

#[test]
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
fn a_setting_can_be_changed_while_the_disk_is_too_full_for_the_ledger() {
    let script = r#"
        set -e
        head -c 20000 /dev/zero >"$TIELINE_HOME/room"
        cat /dev/zero >"$TIELINE_HOME/filler" || rm "$TIELINE_HOME/room"
        tieline ls 2>&1 | grep -q 'is full'
        tieline config set links.auto_approve false --json
        tieline down >/dev/null"#;
    assert_eq!(on_a_small_disk(&world(), script).json()["value"], false);
}

#[test]
fn a_send_whose_receipt_cannot_be_printed_is_not_to_be_tried_again() {
    let (world, bob) = single();
    let send = world.program(world.home(), "sh").args(["-c", "tieline --json link send bob once >/dev/full"]);
    assert!(send.run().exits(1).stderr.contains("The command was carried out"));
    bob.wait_for_prompt("once");
}
