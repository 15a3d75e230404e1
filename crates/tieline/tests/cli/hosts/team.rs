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
fn a_team_file_on_the_host_starts_a_lead_whose_helpers_work_is_set_up_and_lands_there() {
    let world = world();
    let host = world.host("devbox");
    let project = host.project("api");
    let team = "[worktree]\nsetup = 'cp .env ready'\n[agents.lead]\ncommand = 'fake-agent'\n";
    for (name, text) in [
        ("tieline.toml", team),
        (".gitignore", ".env\nready\n"),
        (".worktreeinclude", ".env"),
        (".env", "PORT=1\n"),
    ] {
        fs::write(host.on_disk(project.join(name)), text).unwrap();
    }
    let place = format!("devbox:{}", project.display());
    let commit = "git add . && git -c user.name=Bob -c user.email=bob@example.com commit -m Change";
    host.run(&format!("cd {} && {commit}", project.display())).ok();
    world.json(&["team", "up", &place, "--yes"]);
    let lead = world.find_fake_on(&host, "devbox:api/lead");

    let task = lead.json(&["link", "delegate", "fake-agent", "Price the tea", "--worktree"]);
    world.reaches(&world.json(&["approve", id(&task)]), "delivered");
    let helper = world.find_fake_on(&host, "devbox:api/fake-agent");
    helper.run("grep -q PORT ready && echo 'tea 4' >prices").ok();
    lead.run(&format!("echo 'tea 3' >prices && {commit}")).ok();
    assert!(world.tieline(["diff", "fake-agent"]).ok().stdout.contains("+tea 4"));
    support::land(&world, "fake-agent", &["--hand-back"]).exits(3);
    helper.wait_for_prompt("conflicts in: prices");
    helper.run("echo 'tea 5' >prices").ok();
    let request = sandboxed(&host, &helper, &["link", "land"]).ok().json();
    world.until("its turn to end", || world.terminal("fake-agent").filter(|it| it["busy"] == false));
    world.json(&["approve", id(&request)]);
    helper.wait_for_prompt("has landed");
    assert!(world.tieline(["rm", "--force", helper.address()]).ok().stdout.contains("is removed. No branch"));
    assert_eq!(
        lead.run("cat prices; git branch --list 'tieline/*'; git status --porcelain").ok().stdout,
        "tea 5\n"
    );
    assert_eq!(world.json(&["team", "down", &place])["agents"][0]["terminal"]["state"], "closed");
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
