//! However much there is to ask or to tell, the hub's memory and its answers stay bounded.

use crate::*;

#[test]
#[cfg(target_os = "linux")]
fn many_oversized_calls_at_once_leave_memory_bounded_and_delivery_going() {
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::net::UnixStream;

    let (world, bob) = single();
    let hub = world.json(&["up", "--no-open"])["pid"].clone();
    let socket = world.hub_socket();
    let oversized = vec![b' '; 40 << 20];
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                let mut stream = UnixStream::connect(&socket).unwrap();
                stream.write_all(&oversized).expect_err("the hub stops reading");
                let refusal = BufReader::new(stream).lines().next().unwrap().unwrap();
                assert!(refusal.contains("longer than 36 MiB"), "{refusal}");
            });
        }
        world.send("bob", "meanwhile");
        bob.wait_for_prompt("meanwhile");
    });
    let status = std::fs::read_to_string(format!("/proc/{hub}/status")).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
    assert!(peak.unwrap().parse::<u32>().unwrap() < 256 << 10, "{status}");
}

#[test]
fn a_hub_serves_more_clients_than_its_starter_may_open_files() {
    let world = world();
    world.program(world.home(), "bash").args(["-c", "ulimit -Sn 48; tieline ls"]).run().ok();
    let socket = world.hub_socket();
    let _silent = [(); 64].map(|()| std::os::unix::net::UnixStream::connect(&socket).unwrap());
    assert!(world.list(&["ls"]).is_empty());
}

#[test]
fn the_board_shows_the_latest_of_many_and_the_starts_of_long_ones() {
    let (world, bob) = single();
    world.reaches(&world.send("bob", "Which port?"), "delivered");
    bob.work();
    world.json(&["down"]);
    let ledger = rusqlite::Connection::open(world.tieline_home().join("ledger.sqlite")).unwrap();
    let copying = "
        WITH RECURSIVE copies (copy) AS (SELECT 1 UNION ALL SELECT copy + 1 FROM copies WHERE copy < 520)
        INSERT INTO messages (id, kind, sender, receiver, sent_at, state, on_its_way, open, approved, typed, body)
        SELECT printf('m-%08d', copy), kind, sender, receiver, sent_at + copy, state, 0, 1, 0, 0,
               iif(copy > 510, printf('%.*c', 1 << 20, 'x'), body)
        FROM copies, (SELECT * FROM messages LIMIT 1)";
    ledger.execute(copying, []).unwrap();

    let board = world.json(&["link", "status"]);
    let sent = board["sent"].as_array().unwrap();
    assert_eq!((sent.len(), id(&sent[499]), &board["more"]), (500, "m-00000520", &true.into()));
    let is_cut = |message: &&Value| message["is_cut"] == true;
    assert_eq!((sent.iter().filter(is_cut).count(), is_cut(&&sent[499])), (6, false));
    assert_eq!(world.json(&["link", "status", "--limit", "600"])["sent"].as_array().unwrap().len(), 521);
    let text = world.tieline(["link", "status"]).ok().stdout;
    assert!(text.matches("request m-").count() == 50 && text.contains("has earlier ones"), "{text}");
}

#[test]
fn the_persons_inbox_prints_every_unread_reply_once_and_in_order() {
    let (world, bob) = single();
    let asked = world.send("bob", "Which port?");
    world.reaches(&asked, "delivered");
    bob.reply(&asked, "8080");
    world.json(&["down"]);
    let ledger = rusqlite::Connection::open(world.tieline_home().join("ledger.sqlite")).unwrap();
    let copying = "
        WITH RECURSIVE copies (copy) AS (SELECT 1 UNION ALL SELECT copy + 1 FROM copies WHERE copy < 520)
        INSERT INTO messages (id, kind, sender, receiver, sent_at, state, on_its_way, open, approved, typed, body)
        SELECT printf('m-%08d', copy), kind, sender, receiver, sent_at + copy, state, 0, 1, 0, 0,
               iif(copy <= 6, printf('%.*c', 1 << 20, 'x'), body)
        FROM copies, (SELECT * FROM messages WHERE kind = 'reply')";
    ledger.execute(copying, []).unwrap();

    let inbox = world.json(&["link", "inbox"]);
    let copies: Vec<&str> = inbox.as_array().unwrap().iter().skip(1).map(id).collect();
    assert_eq!(copies, Vec::from_iter((1..=520).map(|copy| format!("m-{copy:08}"))));
    assert_eq!(inbox[6]["body"].as_str().unwrap().len(), 1 << 20);
    assert_eq!(world.json(&["link", "inbox"]), serde_json::json!([]));
}

#[test]
fn pending_and_an_agents_inbox_show_only_the_starts_of_many_long_messages() {
    let (world, ann, bob) = pair();
    std::fs::write(world.project("api").join("long"), "x".repeat(1 << 20)).unwrap();
    world.json(&["connect", "ann", "bob", "--mode", "confirm"]);
    bob.work();
    let sent = [(); 8].map(|()| ann.json(&["link", "send", "bob", "--file", "long"]));
    let is_cut = |output: String| output.len() < 5 << 20 && output.contains(r#""is_cut""#);
    assert!(is_cut(world.tieline(["pending", "--json"]).ok().stdout));
    world.json(&["connect", "ann", "bob", "--mode", "auto"]);
    let inbox = bob.tool("tieline-agent link inbox --json").unrecorded().run().ok().stdout;
    assert!(sent.iter().all(|message| inbox.contains(id(message))) && is_cut(inbox));
}

#[test]
fn a_body_full_of_mentions_is_delivered_like_any_other() {
    let (world, bob) = single();
    extend_contract(&world, "\n[mentions]\nescape = 'paths'\nbefore = '\\'\n");
    std::fs::write(world.project("shop").join("notes.md"), "").unwrap();
    world.reaches(&world.send("bob", "@notes.md and @nobody"), "delivered");
    bob.wait_for_prompt(r"\@notes.md and @nobody");
    // Work that grew with the square of their number would outlast any test.
    let sending = world.command(world.home(), ["link", "send", "bob", "-", "--json"]);
    for count in [1000, 1 << 20] {
        world.reaches(&sending.clone().stdin("@".repeat(count)).run().ok().json(), "delivered");
    }
}

#[test]
fn replies_that_could_not_be_printed_stay_unread() {
    let (world, bob) = single();
    let reply = bob.reply(&world.reaches(&world.send("bob", "Which port?"), "delivered"), "8080");
    into_a_closed_pipe(&world, &["link", "inbox"]).run().ok();
    into_a_closed_pipe(&world, &["link", "show", id(&reply)]).run().ok();
    let discarding = "tieline link inbox >&- && tieline link inbox >/dev/null";
    world.program(world.home(), "sh").args(["-c", discarding]).run().ok();
    assert_eq!(world.json(&["link", "inbox"])[0]["body"], "8080");

    world.json(&["link", "show", id(&bob.tell("person", "It has moved"))]);
    assert!(world.list(&["link", "inbox"]).is_empty());
}

#[test]
fn a_final_message_that_could_not_be_printed_leaves_its_agent_done() {
    let (world, bob) = single();
    bob.work_on_next_prompt();
    let script = into_a_closed_pipe(&world, &["prompt", "bob", "Run the tests", "--wait"]).spawn();
    bob.wait_for_prompt("Run the tests");
    bob.say("All green.");
    bob.finish();
    script.wait().ok();
    assert_eq!(world.terminal("bob").unwrap()["done"], true);
}

fn into_a_closed_pipe(world: &World, args: &[&str]) -> tieline_testkit::Call {
    let script = "pipe(my $out, my $in); close $out; open STDOUT, '>&', $in; exec 'tieline', @ARGV";
    world.program(world.home(), "perl").args(["-e", script]).args(args)
}
