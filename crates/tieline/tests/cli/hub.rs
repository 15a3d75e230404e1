//! The hub's life: one for each home, started on demand, and outlived by the agents.

mod backups;
mod crashes;
#[cfg(target_os = "linux")]
mod full_disk;
mod ledger;
mod sign_in;
mod upgrades;

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use tieline_agents::process;

use crate::*;

/// The process ids of all the hubs that there have been. No command is run, so none is started.
pub fn hubs(world: &World) -> Vec<u32> {
    let log = world.hub_log();
    let starts = log.lines().filter(|line| line.contains("listening"));
    starts.map(|line| line.rsplit('=').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn clients_that_race_get_one_hub() {
    let world = world();
    let racers: Vec<_> =
        (0..8).map(|_| world.command(world.home(), ["up", "--no-open", "--json"]).spawn()).collect();
    let pids: BTreeSet<String> =
        racers.into_iter().map(|racer| racer.wait().ok().json()["pid"].to_string()).collect();
    assert_eq!((pids.len(), world.hub_log().matches("listening").count()), (1, 1));
    assert_eq!(fs::metadata(world.tieline_home()).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn down_stops_only_the_hub_and_starts_none() {
    let world = world();
    assert_eq!(world.json(&["down"])["stopped"], false);
    let (bob, pane) = world.fake_with(world.project("shop"), "bob").attached();
    let before = world.terminal("bob").unwrap();
    assert_eq!(world.json(&["down"])["stopped"], true);
    assert!(!world.tieline_home().join("hub.binary").is_symlink(), "keepers have nothing to start");
    pane.type_line("typed with no hub");
    bob.wait_for_prompt("typed with no hub");
    assert_eq!(world.json(&["down"])["stopped"], false);
    let identity = |terminal: Value| ["id", "pid", "generation"].map(|field| terminal[field].clone());
    assert_eq!(identity(world.wait_for_state("bob", "idle")), identity(before));
}

#[test]
fn a_terminal_that_ended_while_no_hub_ran_is_found_closed() {
    let (world, bob) = single();
    world.json(&["down"]);
    bob.exit(0);
    assert_eq!(world.wait_for_state("bob", "closed")["pid"], Value::Null);
}

#[test]
fn a_hub_whose_socket_was_removed_makes_way_for_another() {
    let world = world();
    let first = world.json(&["up", "--no-open"]);
    fs::remove_file(world.hub_socket()).unwrap();
    assert_ne!(world.json(&["up", "--no-open"])["pid"], first["pid"]);
}

#[test]
fn the_page_keeps_its_port_and_a_taken_one_is_refused() {
    let world = world();
    let port = |hub: Value| hub["url"].as_str().unwrap().split([':', '/']).nth(4).unwrap().to_owned();
    let first = port(world.json(&["up", "--no-open"]));
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let wanted = taken.local_addr().unwrap().port().to_string();
    refused(world.tieline(["up", "--no-open", "--port", &wanted, "--json"]), "port_taken");
    assert_eq!(port(world.json(&["up", "--no-open"])), first);
}

#[test]
fn no_secret_of_the_environment_and_no_token_is_on_disk() {
    let world = world();
    let with_secret = |args: &[&str]| world.command(world.home(), args).env("API_KEY", "hunter2").run().ok();
    with_secret(&["run", "--detach", "--", "cat"]);
    let address = with_secret(&["up", "--no-open"]).stdout;
    let token = address.trim_end().rsplit('=').next().unwrap();
    let as_json_bytes = serde_json::to_string(b"hunter2").unwrap();
    let search = ["-rqF", "-D", "skip", "-e", "hunter2", "-e", &as_json_bytes, "-e", token, "."];
    world.program(world.home(), "grep").args(search).run().exits(1);
}

#[test]
fn a_terminal_inherits_nothing_from_whoever_started_the_hub() {
    let world = world();
    world.program(world.home(), "sh").args(["-c", "umask 077; STARTER=1 tieline up --no-open"]).run().ok();
    let line = "umask 027; CALLER=2 tieline run -- sh -c 'echo \"[$STARTER] [$CALLER] $(umask) $PWD\"'";
    let output = world.program(world.project("api"), "sh").args(["-c", line]).run().ok().stdout;
    assert_eq!(output.trim_end(), format!("[] [2] 0027 {}", world.project("api").display()));
}

#[test]
fn a_home_too_deep_for_a_socket_works() {
    let world = world();
    let deep = world.home().join("a folder with a long name".repeat(6));
    let tieline = |args: &[&str]| world.command(world.home(), args).env("TIELINE_HOME", &deep).run().ok();
    assert!(tieline(&["run", "--name", "deep", "--", "tieline-agent", "whoami"]).stdout.contains("/deep"));
    tieline(&["down"]);
    fs::remove_dir_all(fs::read_link(deep.join("temp")).unwrap()).unwrap();
}

#[test]
fn a_home_that_is_there_keeps_its_mode_and_nothing_of_ours_in_it_is_open_to_others() {
    let world = world();
    let home = world.tieline_home();
    fs::set_permissions(&home, fs::Permissions::from_mode(0o755)).unwrap();
    let script = "umask 022; tieline run --detach -- fake-agent && tieline config set loop_guard.minutes 5";
    world.program(world.project("shop"), "sh").args(["-c", script]).run().ok();
    assert_eq!(fs::metadata(&home).unwrap().permissions().mode() & 0o777, 0o755);
    let entries = fs::read_dir(home).unwrap().flatten().filter(|it| !it.path().is_symlink());
    let open = entries.filter(|it| it.metadata().unwrap().permissions().mode() & 0o077 != 0);
    assert_eq!(open.map(|it| it.file_name()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_hub_starts_without_its_log_or_its_signpost_and_names_a_file_that_it_needs() {
    let world = world();
    let home = world.tieline_home();
    world.json(&["ls"]);
    world.json(&["down"]);
    let temp = fs::read_link(home.join("temp")).unwrap();
    for name in ["hub.log", "temp", "guard.lock", "hub.lock"] {
        fs::remove_file(home.join(name)).unwrap();
        fs::create_dir(home.join(name)).unwrap();
    }
    for needed in ["guard.lock", "hub.lock"] {
        assert!(refused(world.tieline(["ls", "--json"]), "io").contains(needed));
        fs::remove_dir(home.join(needed)).unwrap();
    }
    assert!(world.tieline(["ls"]).ok().stderr.contains("hub.log cannot be opened"));
    // The world finds its folder in /tmp by this link.
    fs::remove_dir(home.join("temp")).unwrap();
    std::os::unix::fs::symlink(temp, home.join("temp")).unwrap();
}

#[test]
fn deleting_the_lock_files_leaves_one_hub() {
    let (world, bob) = single();
    let first = hubs(&world)[0];
    for name in ["hub.lock", "guard.lock"] {
        fs::remove_file(world.tieline_home().join(name)).unwrap();
    }
    world.until("the hub without a lock to leave", || (!process::is_alive(first)).then_some(()));
    world.reaches(&world.send("bob", "hello"), "delivered");
    assert_eq!((bob.prompts().len(), hubs(&world).len()), (1, 2));
}

#[test]
fn no_hub_starts_beside_one_that_still_listens() {
    let world = world();
    let first = world.json(&["up", "--no-open"])["pid"].clone();
    // While it is stopped, it cannot notice the loss of its lock.
    signal(&first, Signal::STOP);
    fs::remove_file(world.tieline_home().join("hub.lock")).unwrap();
    world.tieline(["hub"]).ok();
    assert_eq!(hubs(&world).len(), 1);
    signal(&first, Signal::CONT);
}

#[test]
fn a_folder_of_contracts_that_breaks_or_is_mended_is_noticed_though_it_holds_no_file() {
    let world = world();
    let folder = world.tieline_home().join("agents");
    let is_warned = || world.tieline(["ls"]).ok().stderr.contains("agents");
    fs::remove_dir_all(&folder).ok();
    assert!(!is_warned());
    std::os::unix::fs::symlink(world.home().join("not mounted"), &folder).unwrap();
    assert!(is_warned());
    fs::remove_file(&folder).unwrap();
    assert!(!is_warned());
}
