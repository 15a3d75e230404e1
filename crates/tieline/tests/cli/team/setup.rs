//! A worktree's set-up: approved once, watched, and done before its agent starts.

use super::delegation::{delegate, helper_for, lead};
use super::*;

/// Has the project's worktrees get its `.env`, and run the command.
pub fn set_up_with(world: &World, project: &Path, command: &str) {
    let files = [(".gitignore", ".env\nready\n"), (".worktreeinclude", ".env\n"), (".env", "PORT=8080\n")];
    files.iter().for_each(|(name, text)| fs::write(project.join(name), text).unwrap());
    fs::write(project.join("tieline.toml"), format!("[worktree]\nsetup = '''{command}'''\n")).unwrap();
    git(world, project, &["add", "."]);
    git(world, project, &["commit", "--message", "Set up"]);
}

/// A named pipe, on which a set-up can wait until the test writes to it.
fn gate(world: &World) -> PathBuf {
    world.program(world.home(), "mkfifo").args(["gate"]).run().ok();
    world.home().join("gate")
}

fn worktrees(world: &World) -> usize {
    git(world, &world.project("api"), &["worktree", "list"]).lines().count() - 1
}

#[test]
fn nothing_is_run_or_copied_until_the_person_has_approved_just_that() {
    let (world, ann) = lead(Some("always"));
    let project = world.project("api");
    set_up_with(&world, &project, "echo ran >>~/trace; cp .env ready");
    let tasks =
        [(); 2].map(|()| world.reaches(&delegate(&ann, "fake-agent", &["--worktree"]), "setup_approval"));
    let pending = world.tieline(["pending"]).ok().stdout;
    assert!(
        pending.contains("worktree:\n  | .env\n") && pending.contains("  | echo ran >>~/trace;"),
        "{pending}"
    );
    assert_eq!(world.json(&["approve", "--all", "ann"])["decided"], serde_json::json!([]));
    assert_eq!((world.home().join("trace").exists(), worktrees(&world)), (false, 0));

    // The agent changes it while the person is reading.
    let approved = fs::read_to_string(project.join("tieline.toml")).unwrap();
    ann.run("sed -i.old s/ran/planted/ tieline.toml").ok();
    world.json(&["approve", id(&tasks[0])]);
    let shown_again = |need: &Value| need["terms"].to_string().contains("planted");
    world.until("both to be held again", || {
        (world.list(&["pending"]).iter().filter(|it| shown_again(it)).count() == 2).then_some(())
    });
    assert!(!world.home().join("trace").exists());
    tasks.iter().for_each(|task| drop(world.json(&["reject", id(task)])));

    fs::write(project.join("tieline.toml"), approved).unwrap();
    let helper = helper_for(&world, &delegate(&ann, "fake-agent", &["--worktree"]));
    assert_eq!(
        helper.run("cat ready; git branch --show-current").ok().stdout,
        "PORT=8080\ntieline/fake-agent\n"
    );
    assert_eq!(
        (fs::read_to_string(world.home().join("trace")).unwrap(), world.list(&["ls"]).len()),
        ("ran\n".into(), 2)
    );
    assert!(world.tieline(["rm", "--force", helper.address()]).ok().stdout.contains("is removed. No branch"));
}

#[test]
fn the_person_watches_it_and_a_failure_holds_the_task_with_its_output() {
    let (world, _ann) = lead(None);
    let gate = gate(&world);
    set_up_with(
        &world,
        &world.project("api"),
        "echo Installing; grep -q good ~/gate || { echo No such package; exit 3; }",
    );
    let delegate = ["--json", "link", "delegate", "fake-agent", "Count the prices", "--worktree"];
    let task = world.command(world.project("api"), delegate).env("API_KEY", "the person's").run().ok().json();
    world.json(&["approve", id(&world.reaches(&task, "setup_approval"))]);
    assert!(
        world.reaches(&task, "setting_up")["reason"]["text"]
            .as_str()
            .unwrap()
            .ends_with("in api/fake-agent-setup.")
    );
    world.until("its output", || {
        world.tieline(["screen", "fake-agent-setup"]).stdout.contains("Installing").then_some(())
    });

    fs::write(&gate, "bad").unwrap();
    let reason = world.reaches(&task, "setup_failed")["reason"]["text"].clone();
    assert!(
        reason.as_str().unwrap().ends_with("status 3, and showed:\n  | Installing\n  | No such package"),
        "{reason}"
    );
    assert_eq!((world.list(&["ls"]).len(), worktrees(&world)), (1, 0));

    world.json(&["approve", id(&task)]);
    fs::write(&gate, "good").unwrap();
    let helper = helper_for(&world, &task);
    assert_eq!(
        (helper.run("echo $API_KEY").ok().stdout, helper.count("Count the prices")),
        ("the person's\n".into(), 1)
    );
}

#[test]
fn it_ends_with_its_task_and_a_new_hub_begins_it_again() {
    let (world, ann) = lead(Some("always"));
    set_up_with(&world, &world.project("api"), "echo >>~/trace; until test -e ~/go; do sleep 0.05; done");
    let runs = |count| {
        world.until("the set-up to run", || {
            fs::read(world.home().join("trace")).ok().filter(|it| it.len() == count)
        })
    };
    let withdrawn = world.reaches(&delegate(&ann, "fake-agent", &["--worktree"]), "setup_approval");
    world.json(&["approve", id(&withdrawn)]);
    runs(1);
    ann.json(&["link", "cancel", id(&withdrawn)]);
    let branches = || git(&world, &world.project("api"), &["branch", "--list", "tieline/*"]);
    world
        .until("all of it to go", || (branches().is_empty() && world.list(&["ls"]).len() == 1).then_some(()));

    let task = delegate(&ann, "fake-agent", &["--worktree"]);
    runs(2);
    world.reaches(&task, "setting_up");
    kill_hub(&world);
    world.list(&["ls"]);
    runs(3);
    fs::write(world.home().join("go"), "").unwrap();
    assert_eq!(helper_for(&world, &task).count("Count the prices"), 1);
    assert_eq!((world.list(&["ls"]).len(), worktrees(&world), branches().lines().count()), (2, 1, 1));
}

#[test]
fn run_gives_the_person_the_same_in_one_terminal() {
    let world = world();
    let (project, gate) = (committed(&world, "api"), gate(&world));
    set_up_with(
        &world,
        &project,
        "echo Installing; grep -q good ~/gate; cp \"$TIELINE_SOURCE_TREE/.env\" ready",
    );
    let run = |args: &[&str]| world.command(&project, [&["run"], args].concat());
    assert!(run(&["--detach", "--worktree", "fake-agent"]).run().exits(2).stderr.contains("Add --yes"));
    let failing = run(&["--detach", "--yes", "--worktree", "fake-agent"]).spawn();
    fs::write(&gate, "bad").unwrap();
    assert!(
        failing
            .wait()
            .exits(1)
            .stderr
            .contains("set-up failed. It ended with status 1, and showed:\n  | Installing")
    );
    assert_eq!(worktrees(&world), 0);

    fs::write(project.join(".worktreeinclude"), ".env\n*.local\n").unwrap();
    let pane = run(&["--name", "cart", "--worktree", "--", "fake-agent"]).pane();
    pane.wait_for("Do you approve it? [y/N]");
    pane.press("y\r");
    pane.wait_until("the set-up's own output", |screen| {
        screen.text().lines().any(|line| line.trim() == "Installing")
    });
    fs::write(&gate, "good").unwrap();
    pane.wait_for("ready");
    let cart = world.find_fake("cart");
    assert_eq!(cart.run("cat ready; git branch --show-current").ok().stdout, "PORT=8080\ntieline/cart\n");

    cart.run("echo 'tea 4' >prices.txt").ok();
    world.json(&["restart", "cart", "--fresh"]);
    world.json(&["close", "cart"]);
    let again = run(&["--json", "--detach", "--name", "cart", "--replace", "--", "fake-agent"]).run();
    assert!(refused(again, "name_taken").contains("has a worktree"));
    assert!(
        world
            .tieline(["rm", "cart"])
            .ok()
            .stdout
            .contains("`tieline run --worktree tieline/cart -- COMMAND`")
    );
    run(&["--detach", "--name", "cart", "--worktree", "tieline/cart", "--", "true"]).run().ok();
    assert_eq!(world.json(&["land", "cart"])["outcome"], "landed");
    assert_eq!(git(&world, &project, &["log", "-1", "--format=%s"]), "Work of cart\n");
    world.json(&["rm", "cart"]);
    assert_eq!(worktrees(&world), 0);
}

#[test]
fn an_interrupted_team_up_links_the_agent_that_it_was_starting_and_starts_no_other() {
    let world = world();
    let (project, gate) = (committed(&world, "api"), gate(&world));
    let team = r#"
        worktree.setup = "cat ~/gate"
        agents.ann.command = "fake-agent"
        agents.bob = { command = "fake-agent", worktree = true }
        agents.cat.command = "fake-agent"
        links = [{ from = "ann", to = "bob", mode = "confirm" }]
    "#;
    fs::write(project.join("tieline.toml"), team).unwrap();
    let up = world.command(&project, ["team", "up", "--yes"]).spawn();
    // Once this is open, the set-up reads the other end.
    let writer = fs::File::create(&gate).unwrap();
    world.program(world.home(), "sh").args(["-c", &format!("kill {}", up.pid())]).run().ok();
    drop(writer);
    assert!(up.wait().exits(1).stdout.contains("was interrupted"));
    assert!(world.terminal("cat").is_none());
    world.reaches(&world.find_fake("ann").tell("bob", "hello"), "approval");
}

#[test]
fn team_up_begins_again_where_a_set_up_failed_or_its_hub_was_killed() {
    let world = world();
    let (project, gate) = (committed(&world, "api"), gate(&world));
    let team = "[worktree]\nsetup = 'echo half >half; grep -q good ~/gate'\n[agents.cart]\ncommand = 'fake-agent'\nworktree = true\n";
    fs::write(project.join("tieline.toml"), team).unwrap();
    let up = || world.command(&project, ["team", "up", "--yes"]).spawn();
    let failing = up();
    fs::write(&gate, "bad").unwrap();
    failing.wait().exits(1);
    assert!(refused(world.tieline(["--json", "restart", "cart"]), "wrong_state").contains("no further than"));

    let cut_short = up();
    world.until("the set-up", || {
        world.terminal("cart").filter(|it| it["state"] == "running" && it["pid"].is_number())
    });
    assert!(refused(world.tieline(["--json", "land", "cart"]), "wrong_state").contains("is setting up"));
    // Once this is open, the set-up reads the other end.
    let mut writer = fs::File::create(&gate).unwrap();
    kill_hub(&world);
    std::io::Write::write_all(&mut writer, b"good").unwrap();
    drop(writer);
    cut_short.wait().exits(1);
    world.wait_for_state("cart", "closed");

    let last = up();
    fs::write(&gate, "good").unwrap();
    last.wait().ok();
    assert_eq!(
        (world.find_fake("cart").run("cat half").ok().stdout, worktrees(&world)),
        ("half\n".into(), 1)
    );

    fs::create_dir(project.join("shop")).unwrap();
    fs::write(project.join("shop/tieline.toml"), team).unwrap();
    let elsewhere = world.command(project.join("shop"), ["--json", "team", "up", "--yes"]).run();
    assert!(refused(elsewhere, "bad_team_file").contains("line 1: [worktree] belongs in"));
}
