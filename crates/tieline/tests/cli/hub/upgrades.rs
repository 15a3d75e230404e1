//! One binary meets the hub of another.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::*;

/// A build of this same version, installed at that time.
fn install(world: &World, name: &str, at: SystemTime) -> PathBuf {
    let binary = world.home().join(name);
    // In another process, lest one that this test starts inherit the open file, which could then not run.
    world.program(world.home(), "cp").args([env!("CARGO_BIN_EXE_tieline"), name]).run().ok();
    fs::File::open(&binary).unwrap().set_modified(at).unwrap();
    binary
}

/// When the binary that agents call was installed.
fn hubs_binary(world: &World) -> SystemTime {
    fs::metadata(world.tieline_home().join("bin/tieline-agent")).unwrap().modified().unwrap()
}

#[test]
fn only_the_persons_newer_binary_replaces_the_hub_and_no_terminal_notices() {
    let world = world();
    let ann = world.fake(world.project("api"), "ann");
    let (bob, pane) = world.fake_with(world.project("shop"), "bob").attached();
    pane.resize(93, 27);
    let waiting = world.command(world.home(), ["link", "send", "bob", "Which port?", "--wait"]).spawn();
    let envelope = bob.wait_for_prompt("Which port?");
    let terminals = || {
        let seen = |name| (world.wait_for_state(name, "idle")["pid"].clone(), keeper_of(&world, name));
        (
            ["ann", "bob"].map(seen),
            bob.run("stty size </dev/tty").ok().stdout,
            world.tieline(["screen", "bob"]),
        )
    };
    let size = || Some(()).filter(|()| bob.run("stty size </dev/tty").stdout == "27 93\n");
    world.until("the new size", size);
    let before = terminals();

    let tomorrow = SystemTime::now() + Duration::from_secs(24 * 3600);
    let newer = install(&world, "newer", tomorrow);
    ann.run(&format!("'{}' link peers", newer.display())).ok();
    assert_eq!(hubs(&world).len(), 1, "an agent chooses no hub");
    world.program(world.home(), &newer).args(["ls"]).run().ok();
    // These are calls of the older binary.
    assert_eq!(terminals(), before);
    assert_eq!((hubs(&world).len(), hubs_binary(&world)), (2, tomorrow));
    bob.run(&tieline_testkit::reply_command(&envelope, "8080")).ok();
    assert!(waiting.wait().ok().stdout.contains("8080"));

    kill_hub(&world);
    world.until("an older keeper to bring the newer hub back", || hubs(&world).get(2).copied());
    assert_eq!(hubs_binary(&world), tomorrow);

    // As a package manager does it: another file in the same place.
    fs::rename(install(&world, "newest", tomorrow + Duration::from_secs(1)), &newer).unwrap();
    world.program(world.home(), &newer).args(["ls"]).run().ok();
    assert_eq!(hubs(&world).len(), 4);

    fs::remove_file(&newer).unwrap();
    kill_hub(&world);
    assert_eq!(terminals(), before, "with that binary gone, its copy serves");
}
