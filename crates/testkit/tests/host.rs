//! The kit's host, tried with plain `ssh`.

#![cfg(target_os = "linux")]

use std::time::{Duration, Instant};

use tieline_testkit::{Connections, FAR_AWAY, World};

fn world() -> World {
    let programs = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    World::new(programs.join("tieline"), env!("CARGO_TARGET_TMPDIR"))
}

#[test]
fn a_host_shares_no_files_processes_or_ports_with_the_laptop() {
    let world = world();
    let host = world.unadded_host("devbox");
    let run = |command: &str| world.program(world.home(), "ssh").args(["devbox", command]).run();
    assert_eq!(run("bash -l -c pwd").ok().stdout.trim_end(), host.home().to_str().unwrap());
    run("echo hello >note").ok();
    assert!(host.on_disk(host.home()).join("note").exists() && !host.home().exists());
    run(&format!("test -e '{}' -o -e /proc/{}/fd", world.home().display(), std::process::id())).exits(1);
    assert_eq!(run("ss -Hltn").ok().stdout.lines().count(), 1);

    run("setsid sleep 600 >/dev/null 2>&1 &").ok();
    host.cut_power();
    assert_eq!(host.run("ls; ! grep -lx sleep /proc/*/comm").ok().stdout, "note\n");
}

#[test]
fn the_wire_is_slow_silent_or_cut_as_the_test_says() {
    let world = world();
    let host = world.unadded_host("devbox");
    let ssh = world.program(world.home(), "ssh").args(["-T", "devbox", "echo ready; tee heard"]);
    let pane = ssh.clone().pane();
    pane.wait_for("ready");

    host.wire().delay(FAR_AWAY);
    let start = Instant::now();
    pane.press("slow\r");
    pane.wait_for("slow\nslow");
    assert!(start.elapsed() >= 2 * FAR_AWAY);

    host.wire().delay(Duration::ZERO);
    host.wire().silence();
    pane.press("late\r");
    host.run("grep late heard").exits(1);
    host.wire().mend();
    pane.wait_for("late\nlate");

    host.wire().cut();
    assert_eq!(pane.wait_exit(), 255);
    ssh.clone().run().exits(255);
    assert_eq!(host.wire().connections(), Connections { made: 1, open: 0 });
    host.wire().mend();
    ssh.run().ok();
}
