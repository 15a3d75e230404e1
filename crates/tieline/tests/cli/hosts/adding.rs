//! `host add`, `host ls` and `host rm`.

use tieline_testkit::Connections;

use super::*;

#[test]
fn a_host_that_cannot_be_used_is_explained_and_not_stored() {
    let world = world();
    let host = world.unadded_host("devbox");
    let explained = |outcome, code: &str, words: &str| {
        let said = refused(outcome, code);
        assert!(said.contains(words), "no {words:?} in {said}");
        assert_eq!(world.json(&["host", "ls"]), json!([]));
    };

    let keys = world.home().join(".ssh");
    let (known_hosts, users_key) =
        (keys.join("known_hosts"), fs::read_to_string(keys.join("key.pub")).unwrap());
    let known = fs::read_to_string(&known_hosts).unwrap();
    for (wrong, words) in [(String::new(), "ssh devbox"), (format!("devbox {users_key}"), "another key")] {
        fs::write(&known_hosts, &wrong).unwrap();
        explained(host.add(), "host_key", words);
        assert_eq!(fs::read_to_string(&known_hosts).unwrap(), wrong);
    }
    fs::write(&known_hosts, &known).unwrap();

    let authorized = host.on_disk(host.home()).join(".ssh/authorized_keys");
    fs::write(&authorized, "").unwrap();
    explained(host.add(), "host_login", "Permission denied");
    fs::write(&authorized, users_key).unwrap();

    // The port is ours, and nothing listens at it.
    let unused = tokio::net::TcpSocket::new_v4().unwrap();
    unused.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let target = format!("ssh://{}", unused.local_addr().unwrap());
    explained(world.tieline(["--json", "host", "add", "devbox", &target]), "host_unreachable", "refused");

    explained(world.tieline(["--json", "host", "add", "--", "devbox", "-V"]), "usage", "no SSH target");
    explained(world.tieline(["--json", "host", "add", "dev:box", "devbox"]), "bad_name", "letters");

    let (program, aside) = (host.on_disk(host.bin()).join("tieline"), host.home().join("my $own tieline"));
    fs::rename(&program, host.on_disk(&aside)).unwrap();
    explained(host.add(), "host_program", "--program");
    let (older, newer) =
        ("echo unrecognized subcommand >&2; exit 2", "echo Tieline outpost, protocol 99; cat");
    for other in [older, newer] {
        host.run(&format!("printf '#!/bin/sh\\n{other}' >../bin/tieline; chmod +x ../bin/tieline")).ok();
        explained(host.add(), "host_incompatible", env!("CARGO_PKG_VERSION"));
    }

    for file in [".bashrc", ".profile"] {
        host.add_line(file, r"printf 'Welcome!\n\377{\0 and no newline'; echo 'Mind the disk.' >&2");
    }
    let added = world.json(&["host", "add", "devbox", "devbox", "--program", aside.to_str().unwrap()]);
    assert_eq!([&added["state"], &added["version"]], ["connected", env!("CARGO_PKG_VERSION")]);
    world.fake_on(&host, host.project("api"), "bob");
    refused(host.add(), "name_taken");
    assert_eq!(fs::read_to_string(&known_hosts).unwrap(), known);
}

#[test]
fn one_connection_serves_all_its_terminals_until_it_is_removed() {
    let (world, host, ann, bob) = far_pair();
    let cy = world.fake_on(&host, host.project("shop"), "cy");
    let pane = world.command(world.home(), ["attach", "cy"]).pane();
    pane.wait_for("Ask me anything");
    pane.type_line("typed from afar");
    cy.wait_for_prompt("typed from afar");
    world.reaches(&bob.tell("cy", "next door"), "delivered");
    assert_eq!(host.wire().connections(), Connections { made: 1, open: 1 });

    let row = world.terminal(bob.address()).unwrap();
    assert_eq!(
        [&row["host"], &row["project"], &row["pid"]],
        [&json!("devbox"), &json!("devbox:api"), &json!(null)]
    );
    assert_eq!(
        bob.run("echo $PPID; pwd").ok().stdout,
        format!("{}\n{}\n", row["host_pid"], host.project("api").display())
    );
    let peers = ann.agent(["link", "peers"]).ok().stdout;
    assert!(peers.contains("devbox:api/bob") && peers.contains("devbox:shop/cy"), "{peers}");
    assert_eq!(host.wait_for_state("connected")["terminals"], 2);
    refused(world.tieline(["--json", "run", "--host", "devbxo", "--detach", "--", "cat"]), "unknown_host");
    let elsewhere = host.launcher(world.project("shop"), "dee").args(["--json", "--detach", "--", "cat"]);
    assert!(elsewhere.run().exits(1).stdout.contains("projects/shop"), "that folder is the laptop's");

    assert!(world.tieline(["host", "rm", "devbox"]).exits(1).stderr.contains("--force"));
    world.json(&["close", "bob"]);
    host.run(&format!("test -e /proc/{}", row["host_pid"])).exits(1);
    cy.exit(7);
    assert_eq!(pane.wait_exit(), 7);
    world.wait_for_state("cy", "closed");
    world.json(&["host", "rm", "devbox"]);
    assert_eq!(world.json(&["host", "ls"]), json!([]));
    world.until("the connection to close", || (host.wire().connections().open == 0).then_some(()));
    refused(world.tieline(["--json", "host", "rm", "devbox"]), "unknown_host");
}
