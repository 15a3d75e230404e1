//! `team up`, `team save` and `team down`, and `run --profile`.

use serde_json::json;

use super::*;

const TEAM: &str = r#"# Our team.
[agents.lead]
command = "fake-agent --model=large"
role = "You plan, and never edit."

[agents.cart]
profile = "small"
worktree = true

[agents.shop]
command = ["fake-agent"]
folder = "../shop"

[[links]]
from = "lead"
to = "shop"
both_ways = true
mode = "confirm"
for = ["ask"]
"#;
const PROFILE: &str = "[profiles.small]\ncommand = 'fake-agent'\narguments = ['--model=small']\nenvironment.API_KEY = 'hunter22'\n";

fn team(world: &World, args: &[&str]) -> Outcome {
    world.command(world.project("api"), [&["--json", "team"], args].concat()).run()
}

#[track_caller]
fn outcomes(outcome: Outcome) -> Vec<String> {
    let agents = outcome.ok().json()["agents"].as_array().unwrap().clone();
    agents
        .iter()
        .map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["outcome"].as_str().unwrap()))
        .collect()
}

fn with_profile() -> (World, PathBuf) {
    let world = world();
    fs::write(world.tieline_home().join("settings.toml"), PROFILE).unwrap();
    world.project("shop");
    let file = committed(&world, "api").join("tieline.toml");
    (world, file)
}

#[test]
fn an_approved_file_starts_what_is_missing_and_resumes_what_was_closed() {
    let (world, file) = with_profile();
    assert!(refused(team(&world, &["up"]), "bad_team_file").contains("tieline team save"));
    fs::write(&file, TEAM.replace("to = \"shop\"", "to = \"shp\"")).unwrap();
    assert!(
        refused(team(&world, &["up", "--yes"]), "bad_team_file")
            .contains("tieline.toml, line 16: there is no")
    );
    let as_notepad_saves = format!("\u{feff}{TEAM}").replace('\n', "\r\n");
    fs::write(&file, as_notepad_saves.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert!(team(&world, &["up"]).exits(2).stderr.contains("  | command = \"fake-agent --model=large\""));
    assert_eq!(world.list(&["ls"]).len(), 0);

    assert_eq!(outcomes(team(&world, &["up", "--yes"])), ["lead started", "cart started", "shop started"]);
    let [lead, cart, _] = ["api/lead", "api/cart", "shop/shop"].map(|name| world.find_fake(name));
    lead.wait_for_prompt("You plan, and never edit.");
    assert_eq!(
        (cart.arguments(), cart.run("echo $API_KEY; git branch --show-current").ok().stdout),
        (vec!["--model=small".into()], "hunter22\ntieline/cart\n".into())
    );
    let links = world.tieline(["links"]).ok().stdout;
    assert_eq!(links.matches("ask          confirm  active").count(), 2, "{links}");
    refused(lead.run("tieline --json team up --yes"), "person_only");

    fs::write(&file, TEAM).unwrap();
    let before =
        world.until("a conversation", || world.terminal("lead").filter(|it| it["resumable"] == true));
    world.json(&["close", "lead"]);
    world.json(&["rm", "shop"]);
    assert_eq!(outcomes(team(&world, &["up"])), ["lead resumed", "cart running", "shop started"]);
    assert_eq!(
        world.find_fake("lead").arguments(),
        ["--model=large".to_owned(), format!("--resume={}-1", before["pid"])]
    );

    fs::write(&file, TEAM.replace("large", "huge")).unwrap();
    team(&world, &["up"]).exits(2);
    assert!(
        team(&world, &["up", "--yes"]).ok().json()["agents"][0]["text"]
            .as_str()
            .unwrap()
            .contains("has changed")
    );
    assert_eq!(outcomes(team(&world, &["down"])), ["lead closed", "cart closed", "shop closed"]);
    assert!(world.list(&["ls"]).iter().all(|it| it["state"] == "closed"));
    assert_eq!(outcomes(team(&world, &["up"])), ["lead resumed", "cart resumed", "shop resumed"]);
    assert_eq!(world.tieline(["links"]).ok().stdout.matches("active").count(), 2);
}

#[test]
fn an_unchanged_file_loosens_nothing_that_the_person_has_tightened() {
    let (world, file) = with_profile();
    let open = TEAM.replace("confirm", "auto").replace(r#"["ask"]"#, r#"["send", "read-screen"]"#);
    fs::write(&file, &open).unwrap();
    team(&world, &["up", "--yes"]).ok();
    world.json(&["connect", "lead", "shop/shop", "--mode", "confirm", "--for", "send"]);
    world.json(&["disconnect", "shop/shop", "lead"]);
    let held = world.find_fake("lead").tell("shop/shop", "for review");
    let tightened = world.list(&["links"]);

    team(&world, &["up", "--yes"]).ok();
    assert_eq!(world.list(&["links"]), tightened);
    world.reaches(&held, "approval");

    fs::write(&file, open.replace("Our team", "Approved anew")).unwrap();
    team(&world, &["up", "--yes"]).ok();
    assert_eq!(world.tieline(["links"]).ok().stdout.matches("auto").count(), 2);
}

#[test]
fn a_links_mode_outlasts_two_team_ups_at_once_and_a_save_after_a_restart() {
    let (world, file) = with_profile();
    let agents = "[agents.ann]\ncommand = 'fake-agent'\n[agents.bob]\ncommand = 'fake-agent'\n";
    fs::write(&file, format!("{agents}[[links]]\nfrom = 'ann'\nto = 'bob'\nmode = 'confirm'\n")).unwrap();
    let up = || world.command(world.project("api"), ["team", "up", "--yes"]).spawn();
    for running in [up(), up()] {
        running.wait();
    }
    assert_eq!(world.json(&["links"])[0]["mode"], "confirm");

    world.find_fake("bob");
    world.json(&["restart", "bob", "--fresh"]);
    assert_eq!(world.json(&["links"])[0]["state"], "quarantined");
    team(&world, &["save"]).ok();
    assert!(fs::read_to_string(file).unwrap().contains("confirm"));
}

#[test]
fn an_agent_that_was_started_by_hand_is_said_to_lack_its_role() {
    let (world, file) = with_profile();
    let _lead = world.fake(world.project("api"), "lead");
    fs::write(&file, TEAM).unwrap();
    let said = team(&world, &["up", "--yes"]).ok().json()["agents"][0]["text"].to_string();
    assert!(said.contains("without the file's role"), "{said}");
    team(&world, &["save"]).ok();
    assert_eq!(fs::read_to_string(file).unwrap().matches("role =").count(), TEAM.matches("role =").count());
}

#[test]
fn another_program_under_a_members_name_is_neither_linked_nor_closed() {
    let (world, file) = with_profile();
    world.command(world.project("api"), ["run", "--detach", "--name", "lead", "--", "cat"]).run().ok();
    fs::write(&file, TEAM).unwrap();
    assert!(team(&world, &["up", "--yes"]).exits(1).stdout.contains("runs another program"));
    assert_eq!(world.list(&["links"]).len(), 0);
    team(&world, &["down"]).ok();
    assert_eq!(world.terminal("lead").unwrap()["state"], "running");
}

#[test]
fn a_saved_file_has_no_secret_and_starts_the_same_team() {
    let (world, file) = with_profile();
    fs::write(&file, "[worktree]\nsetup = 'true' # Nothing yet.\n").unwrap();
    let run = |project: &str, args: &[&str]| {
        world.command(world.project(project), [&["run", "--detach"], args].concat()).run().ok()
    };
    run("api", &["--name", "lead", "--", "env", "GITHUB_TOKEN=hunter22", "fake-agent", "--model=large"]);
    run("api", &["--profile", "small", "--worktree", "--yes", "--", "--door"]);
    run("shop", &["--name", "bob", "--", "fake-agent"]);
    run("shop", &["--name", "unlinked", "--", "fake-agent"]);
    assert_eq!(world.find_fake("small").arguments(), ["--model=small", "--door"]);
    world.json(&["connect", "lead", "bob", "--mode", "confirm"]);

    assert!(team(&world, &["save"]).ok().stderr.contains("lead is saved without its secrets"));
    let saved = fs::read_to_string(&file).unwrap();
    let expected = r#"[worktree]
setup = 'true' # Nothing yet.

[agents.lead]
command = "env fake-agent --model=large"

[agents.small]
command = "--door"
profile = "small"
worktree = true

[agents.bob]
command = "fake-agent"
folder = "../shop"

[[links]]
from = "lead"
to = "bob"
for = ["send", "ask"]
mode = "confirm"
"#;
    assert_eq!(saved, expected);
    ["lead", "small", "bob"].iter().for_each(|name| drop(world.json(&["rm", "--force", name])));
    assert_eq!(outcomes(team(&world, &["up", "--yes"])), ["lead started", "small started", "bob started"]);
    world.json(&["close", "bob"]);
    team(&world, &["save"]).ok();
    assert_eq!(fs::read_to_string(&file).unwrap(), saved);
}

#[test]
fn a_folder_may_start_at_the_persons_home() {
    let (world, file) = with_profile();
    fs::create_dir(world.home().join("notes")).unwrap();
    fs::write(file, "[agents.ann]\ncommand = 'fake-agent'\nfolder = '~/notes'\n").unwrap();
    assert_eq!(outcomes(team(&world, &["up", "--yes"])), ["ann started"]);
    assert_eq!(world.terminal("ann").unwrap()["folder"], world.home().join("notes").to_str().unwrap());
}

#[test]
fn an_agent_that_exits_as_it_starts_has_failed_and_its_link_keeps_its_mode() {
    let (world, file) = with_profile();
    let text = "[agents.ann]\ncommand = 'fake-agent'\n[agents.bob]\ncommand = 'fake-agent --resume=typo'\n\
                [[links]]\nfrom = 'ann'\nto = 'bob'\nmode = 'confirm'\n";
    fs::write(file, text).unwrap();
    let agents = &team(&world, &["up", "--yes"]).exits(1).json()["agents"];
    assert_eq!([&agents[0]["outcome"], &agents[1]["outcome"]], ["started", "failed"]);
    assert_eq!(world.list(&["links"])[0]["mode"], "confirm");
}

#[test]
fn a_role_that_arrives_as_a_note_is_told_again_only_in_a_new_conversation() {
    let (world, file) = with_profile();
    fs::write(file, "[agents.ann]\ncommand = 'fake-agent'\nrole = 'Never edit'\n").unwrap();
    team(&world, &["up", "--yes"]).ok();
    world.find_fake("ann").wait_for_prompt("Never edit");
    world.json(&["restart", "ann"]);
    world.reaches(&world.json(&["link", "send", "ann", "Go on", "--no-reply"]), "delivered");
    assert_eq!(world.find_fake("ann").count("Never edit"), 0);
    world.json(&["restart", "ann", "--fresh"]);
    world.find_fake("ann").wait_for_prompt("Never edit");
}

#[test]
fn a_team_whose_folder_has_moved_is_closed_by_down_and_not_started_twice() {
    let (world, file) = with_profile();
    let ban = "[agents.bob]\ncommand = 'fake-agent'\n[[links]]\nfrom = 'ann'\nto = 'bob'\nfor = []\n";
    fs::write(&file, format!("[agents.ann]\ncommand = 'fake-agent'\n{ban}")).unwrap();
    team(&world, &["up", "--yes"]).ok();
    assert!(team(&world, &["save", "-"]).ok().json()["text"].as_str().unwrap().contains("for = []"));
    let moved = world.project("api").with_file_name("moved");
    fs::rename(world.project("api"), &moved).unwrap();
    let in_moved = |args: &[&str]| world.command(&moved, [&["--json", "team"], args].concat()).run();
    assert!(in_moved(&["up", "--yes"]).exits(1).stdout.contains("tieline relocate"));
    in_moved(&["down"]).ok();
    assert!(world.list(&["ls"]).iter().all(|it| it["state"] == "closed"));
}

#[test]
fn it_says_when_a_conversation_is_new_and_when_a_namesake_is_left_alone() {
    let (world, file) = with_profile();
    fs::write(&file, "[agents.ann]\ncommand = 'fake-plain'\n[agents.bob]\ncommand = 'fake-agent'\n").unwrap();
    let said = |args: &[&str], row: usize| team(&world, args).json()["agents"][row]["text"].to_string();
    let _bob = world.shell(world.project("api"), "bob");
    said(&["up", "--yes"], 0);
    assert!(said(&["down"], 1).contains("runs another program"));
    assert!(said(&["up"], 0).contains("in a new conversation"));
}

#[test]
fn an_entry_that_was_only_renamed_has_not_changed() {
    let (world, file) = with_profile();
    fs::write(&file, "[agents.ann]\ncommand = 'fake-agent'\n").unwrap();
    team(&world, &["up", "--yes"]).ok();
    world.json(&["rename", "ann", "lead"]);
    team(&world, &["save"]).ok();
    assert_eq!(team(&world, &["up", "--yes"]).ok().json()["agents"][0]["text"], "It runs already.");
}

#[test]
fn an_agent_that_was_renamed_or_moved_with_its_folder_is_still_the_files() {
    let (world, file) = with_profile();
    let link = "[[links]]\nfrom = 'ann'\nto = 'bob'\n";
    fs::write(
        &file,
        format!("[agents.ann]\ncommand = 'fake-agent'\n[agents.bob]\ncommand = 'fake-agent'\n{link}"),
    )
    .unwrap();
    let _by_hand = world.fake(world.project("api"), "bob");
    team(&world, &["up", "--yes"]).ok();
    world.json(&["rename", "ann", "lead"]);
    assert_eq!(team(&world, &["up"]).ok().json()["links"].as_array().unwrap().len(), 1);
    assert_eq!(world.list(&["ls"]).len(), 2);
    assert_eq!(team(&world, &["save", "-"]).ok().json()["agents"], json!(["bob", "lead"]));
    world.json(&["disconnect", "lead", "bob"]);
    fs::copy(&file, file.with_file_name("copy.toml")).unwrap();
    assert_eq!(team(&world, &["up", "copy.toml", "--yes"]).ok().json()["links"][0]["permissions"], json!([]));

    let (old, aside) = (world.project("api"), world.home().join("aside"));
    fs::rename(&old, &aside).unwrap();
    fs::create_dir(old).unwrap();
    let in_aside = |args: &[&str]| world.command(&aside, [&["--json", "team"], args].concat()).run();
    assert!(in_aside(&["up", "--yes"]).exits(1).stdout.contains("tieline relocate"));
    in_aside(&["down"]).ok();
    assert!(world.list(&["ls"]).iter().all(|it| it["state"] == "closed"));
}

#[test]
fn a_file_that_was_approved_earlier_lets_nobody_read_a_namesake_or_over_a_cleared_link() {
    let (world, file) = with_profile();
    let link = "[[links]]\nfrom = 'ann'\nto = 'bob'\nfor = ['send', 'read-screen']\n";
    fs::write(
        &file,
        format!("[agents.ann]\ncommand = 'fake-agent'\n[agents.bob]\ncommand = 'fake-agent'\n{link}"),
    )
    .unwrap();
    let link_after = |args: &[&str]| team(&world, args).ok().json()["links"][0].take();
    assert_eq!(link_after(&["up", "--yes"])["permissions"], json!(["send", "read-screen"]));
    world.json(&["restart", "bob", "--fresh"]);
    world.json(&["relink", "--clear"]);
    assert_eq!(link_after(&["up"])["permissions"], json!(["send"]));

    world.json(&["rm", "--force", "bob"]);
    let _by_hand = world.fake(world.project("api"), "bob");
    let link = link_after(&["up"]);
    assert_eq!([&link["permissions"], &link["requested"]], [&json!(["send"]), &json!(["read-screen"])]);
}

#[test]
fn down_does_not_pass_over_an_agent_that_may_be_the_files_and_whose_folder_has_gone() {
    let (world, file) = with_profile();
    fs::write(&file, "[agents.bob]\ncommand = 'fake-agent'\nfolder = '../docs'\n").unwrap();
    let _by_hand = world.fake(world.project("docs"), "bob");
    fs::rename(world.project("docs"), world.home().join("aside")).unwrap();
    assert!(team(&world, &["down"]).exits(1).stdout.contains("tieline close"));
}
