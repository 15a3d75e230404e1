//! `link share` and `link fetch`.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

const LIMIT: u64 = 25 << 20;

#[test]
fn a_copy_stays_as_it_was_shared_and_is_only_for_its_two_ends() {
    let (world, ann, bob) = pair();
    let eve = world.fake(world.project("docs"), "eve");
    let file = world.project("api").join("my $plan.txt");
    fs::write(&file, "first draft\r\n").unwrap();
    let shared = ann.json(&["link", "share", "bob", "my $plan.txt", "--title", "The plan"]);
    fs::write(&file, "second draft").unwrap();

    let prompt = bob.wait_for_prompt("The plan");
    assert!(
        prompt.contains("the text file my--plan.txt (13 bytes)") && !prompt.contains("draft"),
        "{prompt}"
    );
    let copy = prompt.split_once("copy is at ").unwrap().1.lines().next().unwrap();
    assert_eq!(fs::read_to_string(copy).unwrap(), "first draft\r\n");
    assert_eq!(fs::metadata(copy).unwrap().permissions().mode() & 0o777, 0o400);
    assert_eq!(text(&bob, &["link", "fetch", id(&shared)]), "first draft\r\n");
    refused(eve.attempt(&["link", "fetch", id(&shared)]), "not_your_message");
    refused(ann.attempt(&["link", "fetch", id(&ann.tell("bob", "plain"))]), "wrong_state");
    refused(
        ann.attempt(&["link", "share", "bob", "my $plan.txt", "--title", &"x".repeat(1025)]),
        "too_large",
    );
}

#[test]
fn it_may_have_25_mib_and_not_one_byte_more() {
    let (world, ann, _bob) = pair();
    let file = fs::File::create(world.project("api").join("dump")).unwrap();
    file.set_len(LIMIT + 1).unwrap();
    assert!(refused(ann.attempt(&["link", "share", "bob", "dump"]), "too_large").contains("25 MiB"));
    file.set_len(LIMIT).unwrap();
    let shared = ann.json(&["link", "share", "bob", "dump"]);
    assert_eq!(shared["artifact"]["size"], LIMIT);
    let copy = world.tieline_home().join("artifacts").join(id(&shared)).join("dump");
    assert_eq!(fs::metadata(copy).unwrap().len(), LIMIT);
}

#[test]
fn an_agent_shares_only_from_its_project_or_the_temp_folder() {
    let (world, ann, bob) = pair();
    let (project, secret) = (world.project("api"), world.home().join("secret"));
    let temp = tempfile::tempdir_in("/tmp").unwrap();
    for file in
        [&secret, &project.join("own"), &temp.path().join("scratch"), &world.project("shop").join("theirs")]
    {
        fs::write(file, "words").unwrap();
    }
    symlink(&secret, project.join("to-file")).unwrap();
    symlink(world.home(), project.join("to-folder")).unwrap();
    symlink(&secret, temp.path().join("to-file")).unwrap();
    symlink("own", project.join("to-own")).unwrap();

    let temp = temp.path().display();
    for path in ["~/secret", "../shop/theirs", "to-file", "to-folder/secret", &format!("{temp}/to-file")] {
        refused(ann.run(&format!("tieline-agent link share bob {path} --json")), "outside_project");
    }
    refused(ann.run("cd ~; TMPDIR=~ tieline link share bob secret --json"), "outside_project");
    assert_eq!((world.list(&["links"]).len(), bob.typed()), (0, String::new()));

    ann.json(&["link", "share", "bob", "to-own"]);
    ann.json(&["link", "share", "bob", &format!("{temp}/scratch")]);
    world.json(&["link", "share", "bob", "secret"]);
}

#[test]
fn a_link_can_hold_it_back_or_withhold_the_permission() {
    let (world, ann, bob) = pair();
    fs::write(world.project("api").join("plan"), "the plan").unwrap();
    let share = ["link", "share", "bob", "plan"];
    world.json(&["connect", "ann", "bob", "--for", "send,ask"]);
    assert!(refused(ann.attempt(&share), "not_permitted").contains("share-artifact"));

    world.json(&["connect", "ann", "bob", "--for", "share-artifact", "--mode", "confirm"]);
    let [approved, rejected] = [(); 2].map(|()| world.reaches(&ann.json(&share), "approval"));
    refused(bob.attempt(&["link", "fetch", id(&approved)]), "not_approved");
    assert!(!bob.json(&["link", "status"]).to_string().contains("plan"));
    assert!(world.tieline(["pending"]).ok().stdout.contains("It shares the text file plan (8 bytes)"));
    assert_eq!(world.tieline(["link", "fetch", id(&approved)]).ok().stdout, "the plan");

    world.json(&["approve", id(&approved)]);
    world.json(&["reject", id(&rejected)]);
    assert_eq!(text(&bob, &["link", "fetch", id(&approved)]), "the plan");
    refused(bob.attempt(&["link", "fetch", id(&rejected)]), "not_approved");
}

#[test]
fn a_shared_diff_applies_in_another_checkout() {
    let (world, ann, bob) = pair();
    let (api, shop) = (committed(&world, "api"), committed(&world, "shop"));
    assert!(ann.agent(["link", "share", "bob", "--diff"]).exits(1).stderr.contains("has no changes"));
    let changes: [(&str, &[u8]); 2] = [("prices.txt", b"tea 4\n"), ("logo.bin", b"\0\xff\r\n")];
    changes.iter().for_each(|(name, bytes)| fs::write(api.join(name), bytes).unwrap());

    let shared = ann.json(&["link", "share", "bob", "--diff"]);
    assert_eq!(shared["artifact"]["form"]["kind"], "diff");
    bob.run(&format!("tieline-agent link fetch {} | git apply", id(&shared))).ok();
    for (name, bytes) in changes {
        assert_eq!(fs::read(shop.join(name)).unwrap(), bytes);
    }
}

#[test]
fn a_copy_that_is_lost_while_its_message_waits_is_not_offered() {
    let (world, ann, bob) = pair();
    fs::write(world.project("api").join("plan.txt"), "the plan").unwrap();
    let share = |title: &str| {
        let shared = ann.json(&["link", "share", "bob", "plan.txt", "--title", title]);
        world.reaches(&shared, "working");
        world.tieline_home().join("artifacts").join(id(&shared)).join("plan.txt")
    };
    let is_told_of_loss = |words: &str| words.contains("has been lost") && !words.contains("link fetch");

    bob.work();
    fs::remove_file(share("For the inbox")).unwrap();
    let inbox = text(&bob, &["link", "inbox"]);
    assert!(inbox.contains("For the inbox") && is_told_of_loss(&inbox), "{inbox}");

    bob.work();
    let [deleted, emptied, zeroed, _] = ["Deleted", "Emptied", "Zeroed", "Kept"].map(share);
    fs::remove_file(deleted).unwrap();
    fs::remove_file(&emptied).unwrap();
    fs::write(emptied, "").unwrap();
    fs::remove_file(&zeroed).unwrap();
    fs::write(zeroed, [0; 8]).unwrap();
    bob.finish();
    let prompt = bob.wait_for_prompt("Kept");
    let told: Vec<bool> = prompt.split("\n\n").map(is_told_of_loss).collect();
    assert_eq!(told, [true, true, true, false], "{prompt}");
}

#[test]
fn a_copy_that_the_disk_has_damaged_is_not_fetched() {
    let (world, ann, _bob) = pair();
    fs::write(world.project("api").join("plan.txt"), "the plan").unwrap();
    let shared = ann.json(&["link", "share", "bob", "plan.txt"]);
    let copy = world.tieline_home().join("artifacts").join(id(&shared)).join("plan.txt");
    fs::remove_file(&copy).unwrap();
    fs::write(copy, [0; 8]).unwrap();
    let fetch = world.tieline(["link", "fetch", id(&shared)]).exits(1);
    assert!(fetch.stderr.contains("no longer as it was shared"), "{}", fetch.stderr);
}
