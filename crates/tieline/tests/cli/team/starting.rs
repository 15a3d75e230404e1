//! A delegated agent's start: its worktree, and all that can come in between.

use super::delegation::{attempt, delegate, helper_for, lead};
use super::*;

/// Stops a program the first time that it is run with `word`, until the test lets it go on.
struct Pause<'a> {
    world: &'a World,
    mark: PathBuf,
}

impl<'a> Pause<'a> {
    fn before(world: &'a World, name: &str, word: &str) -> Self {
        let real =
            world.program(world.home(), "sh").args(["-c", "realpath \"$(command -v $0)\"", name]).run().ok();
        let mark = world.home().join(format!("{name}-paused"));
        let (real, shown) = (real.stdout.trim(), mark.display());
        let pause = format!("mkdir '{shown}-once' 2>/dev/null && mkfifo '{shown}' && cat '{shown}'");
        install_script(
            world,
            name,
            &format!("#!/bin/sh\ncase \"$*\" in *{word}*) {pause};; esac\nexec '{real}' \"$@\"\n"),
        );
        Self { world, mark }
    }

    fn during(self, action: impl FnOnce()) {
        self.world.until("the pause", || self.mark.exists().then_some(()));
        action();
        fs::write(self.mark, "").unwrap();
    }
}

fn helpers_branches(world: &World) -> usize {
    git(world, &world.project("api"), &["branch", "--list", "tieline/*"]).lines().count()
}

#[test]
fn rm_removes_a_helpers_worktree_unless_it_holds_work() {
    let (world, ann) = lead(Some("always"));
    set(&world, "delegation.depth", "2");
    let [idle, busy] =
        [(); 2].map(|()| delegate(&ann, "fake-agent", &["--worktree"])).map(|it| helper_for(&world, &it));
    let [unused, used] = [&idle, &busy].map(|helper| PathBuf::from(helper.run("pwd").ok().stdout.trim()));
    busy.run("echo 'tea 4' > prices.txt").ok();
    assert_eq!(fs::read_to_string(world.project("api").join("prices.txt")).unwrap(), "tea 3\n");

    // Its own helper works in the same tree.
    let second = helper_for(&world, &delegate(&busy, "fake-plain", &[]));
    let diff = second.json(&["link", "share", "ann", "--diff"]);
    assert!(text(&ann, &["link", "fetch", id(&diff)]).contains("-tea 3\n+tea 4"));

    assert!(world.tieline(["rm", "--force", idle.address()]).ok().stdout.contains("is removed"));
    let said = world.tieline(["rm", "--force", busy.address()]).ok().stdout;
    assert!(said.contains(&format!("is kept. {} works in it", second.address())), "{said}");
    assert!(
        world
            .tieline(["rm", "--force", second.address()])
            .ok()
            .stdout
            .contains("is kept. It has uncommitted changes")
    );
    assert_eq!((unused.exists(), used.exists(), helpers_branches(&world)), (false, true, 1));
}

#[test]
fn one_that_cannot_start_fails_its_task_and_leaves_nothing_behind() {
    let (world, ann) = lead(Some("always"));
    set(&world, "delegation.at_once", "1");
    install_script(&world, "fake-plain", "#!/no/such/interpreter\n");
    let task = world.reaches(&delegate(&ann, "fake-plain", &["--worktree"]), "cannot_start");
    ann.wait_for_prompt(id(&task));
    world.until("the branch to go", || (helpers_branches(&world) == 0).then_some(()));

    let bob = world.fake(world.project("shop"), "bob");
    let task = attempt(&bob, "fake-agent", &["--worktree", "--wait"]).exits(1).json();
    assert!(task["reason"]["text"].as_str().unwrap().contains("has no commit"), "{task}");
    assert_eq!((world.list(&["ls"]).len(), world.list(&["links"]).len()), (2, 0));
}

#[test]
fn a_task_withdrawn_during_the_start_gets_no_agent_and_no_worktree() {
    let (world, ann) = lead(Some("always"));
    let checkout = Pause::before(&world, "git", "read-tree");
    let withdrawn = delegate(&ann, "fake-agent", &["--worktree"]);
    checkout.during(|| {
        ann.json(&["link", "cancel", id(&withdrawn)]);
        set(&world, "delegation.allow", "ask");
        assert_eq!(delegate(&ann, "fake-agent", &[])["to"], withdrawn["to"], "another now keeps that name");
    });
    world.until("the branch to go", || (helpers_branches(&world) == 0).then_some(()));
    assert_eq!((world.list(&["ls"]).len(), world.list(&["pending"]).len()), (1, 1));
}

#[test]
fn a_hub_that_dies_at_each_step_still_starts_one_agent_and_delivers_once() {
    let (world, ann) = lead(None);
    let (checkout, start) =
        (Pause::before(&world, "git", "read-tree"), Pause::before(&world, "fake-agent", ""));
    let options = ["--worktree", "--key", "once"];
    let task = delegate(&ann, "fake-agent", &options);
    kill_hub(&world);
    assert_eq!(id(&delegate(&ann, "fake-agent", &options)), id(&task));

    world.json(&["approve", id(&task)]);
    checkout.during(|| {
        kill_hub(&world);
        start.during(|| {
            world.until("its program", || world.terminal("fake-agent").filter(|it| it["pid"].is_number()));
            kill_hub(&world);
        });
    });
    let helper = helper_for(&world, &task);
    assert_eq!(helper.run("cat prices.txt").ok().stdout, "tea 3\n");
    assert_eq!(
        (helper.count("Count the prices"), world.list(&["ls"]).len(), helpers_branches(&world)),
        (1, 2, 1)
    );
}
