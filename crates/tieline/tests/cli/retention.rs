//! What expires, and what stays however old it is.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::*;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

fn ledger(world: &World) -> rusqlite::Connection {
    rusqlite::Connection::open(world.tieline_home().join("ledger.sqlite")).unwrap()
}

fn count(world: &World, rows: &str) -> u32 {
    ledger(world).query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get(0)).unwrap()
}

/// Makes all that is stored older. The next hub sweeps as it starts.
fn let_pass(world: &World, days: u32) {
    world.json(&["down"]);
    let millis = (DAY * days).as_millis();
    let ageing =
        format!("UPDATE messages SET sent_at = sent_at - {millis}; UPDATE events SET at = at - {millis}");
    ledger(world).execute_batch(&ageing).unwrap();
    for shelf in ["artifacts", "uploads"] {
        for folder in fs::read_dir(world.tieline_home().join(shelf)).into_iter().flatten() {
            let folder = File::open(folder.unwrap().path()).unwrap();
            folder.set_modified(SystemTime::now() - DAY * days).unwrap();
        }
    }
}

fn wait_until_gone(world: &World, path: &Path) {
    world.until(&format!("{} to expire", path.display()), || (!path.exists()).then_some(()));
}

#[test]
fn settled_messages_expire_with_all_that_is_theirs_and_open_ones_keep_what_they_refer_to() {
    let (world, ann, bob) = pair();
    let delivered = |message: Value| world.reaches(&message, "delivered");
    let send_keyed = ["link", "send", "bob", "Which zebra?", "--key", "once"];
    let answered = delivered(ann.json(&send_keyed));
    let answer = delivered(bob.reply(&answered, "That one."));
    fs::write(world.project("api").join("plan"), "A plan").unwrap();
    let shared = delivered(ann.json(&["link", "share", "bob", "plan"]));
    let unanswered = delivered(ann.ask("bob", "Which port?"));
    let nudge = delivered(world.json(&["nudge", id(&unanswered)]));
    let note = delivered(ann.tell("bob", "For the record"));
    let cy = world.fake(world.project("docs"), "cy");
    let round = ann.json(&["link", "send", "cy,bob", "Any objection?"]);
    let first_answer = delivered(cy.reply(&delivered(round["messages"][0].clone()), "None."));
    ann.work();
    let queued_reply = bob.reply(&note, "Noted.");
    world.json(&["config", "set", "retention.message_days", "2"]);

    let_pass(&world, 3);
    world.json(&["ls"]);
    wait_until_gone(&world, &world.tieline_home().join("artifacts").join(id(&shared)));
    for expired in [&answered, &answer, &shared] {
        refused(world.tieline(["link", "status", id(expired), "--json"]), "unknown_id");
        assert_eq!(world.list(&["log", id(expired)]), [] as [Value; 0]);
    }
    assert_eq!((count(&world, "search('zebra')"), count(&world, "search('port')")), (0, 1));
    let states = [&unanswered, &nudge, &note, &first_answer, &queued_reply]
        .map(|kept| world.status(kept)["state"].clone());
    assert_eq!(states, ["delivered", "delivered", "delivered", "delivered", "queued"]);
    refused(ann.attempt(&send_keyed), "already_done");
    ann.finish();
    ann.wait_for_prompt("Noted.");
}

#[test]
fn files_and_the_log_expire_while_the_messages_stay() {
    let (world, ann, bob) = pair();
    let home = world.tieline_home();
    fs::write(world.project("api").join("plan"), "A plan").unwrap();
    let share = || ann.json(&["link", "share", "bob", "plan"]);
    let taken = world.reaches(&share(), "delivered");
    bob.work();
    let waiting = share();
    let [named, forgotten, theirs] =
        ["0000000a", "0000000b", "photos"].map(|it| home.join("uploads").join(it));
    [&named, &forgotten, &theirs].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    world.send("bob", &format!("Look at `{}/shot.png`.", named.display()));
    world.json(&["config", "set", "retention.file_days", "30"]);

    let_pass(&world, 91);
    fs::write(home.join("hub.log"), "2001-02-03T04:05:06.000000Z  INFO long ago\n").unwrap();
    world.json(&["ls"]);
    wait_until_gone(&world, &forgotten);
    wait_until_gone(&world, &home.join("artifacts").join(id(&taken)));
    assert!(named.exists() && theirs.exists());
    assert!(refused(bob.attempt(&["link", "fetch", id(&taken)]), "expired").contains("retention.file_days"));
    assert_eq!(world.tieline(["link", "fetch", id(&waiting)]).ok().stdout, "A plan");
    assert_eq!(world.list(&["log", "retention.file_days"]), [] as [Value; 0]);
    assert_eq!(world.list(&["log", id(&taken)]).last().unwrap()["event"], "delivered");
    let log = fs::read_to_string(home.join("hub.log")).unwrap();
    assert!(log.contains("listening") && !log.contains("long ago"), "{log}");
}

#[test]
#[cfg(target_os = "linux")]
fn uploads_on_a_host_expire_too() {
    let world = world();
    let host = world.host("devbox");
    let outpost = fs::read_dir(host.on_disk(host.outposts())).unwrap().next().unwrap().unwrap().path();
    let upload = outpost.join("uploads/0000000a");
    fs::create_dir_all(&upload).unwrap();
    File::open(&upload).unwrap().set_modified(SystemTime::now() - DAY * 2).unwrap();
    world.json(&["config", "set", "retention.file_days", "1"]);
    world.json(&["down"]);
    world.json(&["ls"]);
    wait_until_gone(&world, &upload);
}

#[test]
fn the_log_keeps_its_latest_lines_within_a_mebibyte() {
    let world = world();
    let path = world.tieline_home().join("hub.log");
    world.json(&["config", "set", "retention.log_days", "0"]);
    world.json(&["down"]);
    fs::write(&path, (0..300_000).map(|number| format!("line {number}\n")).collect::<String>()).unwrap();
    world.json(&["ls"]);
    let log = fs::read_to_string(path).unwrap();
    assert!(log.len() < 1 << 20 && log.starts_with("line ") && log.contains("line 299999\n"));
}
