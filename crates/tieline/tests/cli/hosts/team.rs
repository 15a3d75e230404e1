//! Reads, artifacts, delegation and Resume team, across machines.

use super::*;

#[test]
fn reads_and_artifacts_cross_in_both_directions() {
    let (world, host, ann, bob) = far_pair();
    // More than one frame of any stream, and no text.
    let bytes: Vec<u8> = (0..300_000_u32).flat_map(u32::to_le_bytes).collect();
    let folders = [world.project("shop"), host.on_disk(host.project("api"))];
    for (reader, peer, from, to) in
        [(&ann, &bob, &folders[1], &folders[0]), (&bob, &ann, &folders[0], &folders[1])]
    {
        let words = format!("Said by {}", peer.address());
        peer.say(&words);
        refused(reader.attempt(&["link", "read", peer.address()]), "not_permitted");
        let permissions = "send,share-artifact,read-transcript,read-screen";
        world.json(&["connect", reader.address(), peer.address(), "--for", permissions]);
        assert_eq!(
            reader.json(&["link", "read", peer.address()])["entries"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["text"] == words)
                .count(),
            1
        );
        let screen = || reader.json(&["link", "read", peer.address(), "--screen"]).to_string();
        world.until("the screen", || screen().contains(&words).then_some(()));

        fs::write(from.join("dump"), &bytes).unwrap();
        let shared = peer.json(&["link", "share", reader.address(), "dump", "--title", "The dump"]);
        let fetch = format!("link fetch {}", id(&shared));
        reader.wait_for_prompt("The dump");
        reader.run(&format!("tieline-agent {fetch} >copy")).ok();
        assert!(fs::read(to.join("copy")).unwrap() == bytes);
    }
    let envelope = bob.wait_for_prompt("The dump");
    assert!(
        envelope.contains("link fetch") && !envelope.contains(world.home().to_str().unwrap()),
        "{envelope}"
    );
    refused(bob.run("echo key >~/secret; tieline-agent --json link share ann ~/secret"), "outside_project");
    assert!(world.tieline(["screen", "bob"]).ok().stdout.contains("Said by devbox:api/bob"));
    assert!(world.tieline(["doctor", "bob"]).ok().stdout.contains("devbox"));
}

#[test]
fn a_helper_starts_beside_its_lead_in_a_worktree_on_the_host() {
    let (world, host, _ann, bob) = far_pair();
    world.json(&["config", "set", "delegation.allow", "always"]);
    bob.run(
        "echo 'tea 3' >prices; git add .; git -c user.name=Bob -c user.email=bob@example.com commit -m Start",
    )
    .ok();
    let task = bob.json(&["link", "delegate", "fake-agent", "Count the prices", "--worktree"]);
    world.reaches(&task, "delivered");
    let helper = world.find_fake_on(&host, "devbox:api/fake-agent");
    let worktree = helper.run("grep -q tea prices && pwd").ok().stdout.trim_end().to_owned();
    assert!(worktree.starts_with(host.outpost().to_str().unwrap()), "{worktree}");
    helper.reply(&task, "One price");
    world.reaches(&task, "answered");

    assert!(world.tieline(["rm", "--force", helper.address()]).ok().stdout.contains("is removed"));
    assert!(!host.on_disk(worktree).exists());
}

#[test]
fn after_the_hosts_power_cut_the_team_is_resumed_in_its_conversations() {
    let (world, host, ann, bob) = far_pair();
    let request = world.reaches(&ann.ask("bob", "Which port?"), "delivered");
    bob.work();
    let kept = world.reaches(&ann.tell("bob", "for later"), "working");
    let before = world.until("a conversation", || world.terminal("bob").filter(|it| it["resumable"] == true));

    host.cut_power();
    world.wait_for_state("bob", "closed");
    world.reaches(&kept, "quarantined");
    let resumed = world.json(&["resume", "devbox:api"]);
    assert_eq!(each(resumed["terminals"].as_array().unwrap(), "outcome"), ["resumed"]);
    let bob = world.find_fake_on(&host, "bob");
    assert_eq!(bob.arguments(), [format!("--resume={}-1", before["host_pid"])]);
    assert!(bob.wait_for_prompt("resumed your team").contains(id(&request)));
    world.reaches(&kept, "delivered");
    bob.reply(&request, "8080");
    world.reaches(&request, "answered");
    assert_eq!(["for later", "Which port?"].map(|text| bob.count(text)), [1, 0]);
}
