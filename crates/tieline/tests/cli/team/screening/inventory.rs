//! A file that was private while an agent ran is known again, whatever becomes of its name and its rules.

use super::*;

const NOTES: &str = "Northern Freight owes us 4,000.\nDo not tell the auditors.\nRenew the lease in May.\n";

/// Starts ann in a project with these committed files and these others, once the inventory has the last of those.
fn start(tracked: &[(&str, &str)], others: &[(&str, &str)]) -> (World, Fake, Fake) {
    let (world, bob) = single();
    let api = world.project("api");
    tracked.iter().for_each(|(name, text)| write(&api, name, text));
    committed(&world, "api");
    others.iter().for_each(|(name, text)| write(&api, name, text));
    let ann = world.fake(&api, "ann");
    await_inventory(&world, others.last().unwrap().0);
    (world, ann, bob)
}

fn await_inventory(world: &World, name: &str) -> String {
    world.until("the inventory", || {
        let files = world.tieline_home().join("inventories").read_dir().ok()?.flatten();
        let finished = files.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
        finished.flat_map(|it| fs::read_to_string(it.path())).find(|it| it.contains(name))
    })
}

/// With one ordinary change, so that there is a diff to send.
fn diff(world: &World, ann: &Fake, bob: &Fake) -> String {
    write(&world.project("api"), "prices.txt", "tea 4\n");
    let sent = world.reaches(&ann.json(&["link", "share", "bob", "--diff"]), "delivered");
    text(bob, &["link", "fetch", id(&sent)])
}

#[test]
fn a_private_file_stays_out_of_a_diff_wherever_it_is_moved_or_copied() {
    let tracked = [(".gitignore", "*.local\nprivate/\n"), ("README.md", "# Api\n"), ("src/a.py", "pass\n")];
    let private =
        [("private/rates.py", "rate = 'Northern'\n"), ("private/plan.md", NOTES), ("x.local", NOTES)];
    for mishap in [
        "mv x.local README.md",
        "mv x.local src/a.py; echo more >>src/a.py",
        "mv x.local src/b.py",
        "mv private/rates.py src/a.py",
        "mv private src/lib",
        "cp private/rates.py src/b.py; rm -r private",
        "sed s/May/June/ x.local >src/c.py; rm -r x.local private",
        "cat x.local >>README.md",
    ] {
        let (world, ann, bob) = start(&tracked, &private);
        ann.run(mishap).ok();
        let patch = diff(&world, &ann, &bob);
        assert!(!patch.contains("Northern"), "{mishap}: {patch}");
        assert!(!await_inventory(&world, "x.local").contains("Northern"));
    }
}

#[test]
fn a_file_stays_private_once_its_uncommitted_rule_or_its_repository_is_gone() {
    let others = [(".gitignore", "notes.md\n"), ("notes.md", NOTES)];
    for mishap in ["git checkout .gitignore", "mv .git ../aside; rm .gitignore; git init"] {
        let (_world, ann, _bob) = start(&[(".gitignore", "target/\n")], &others);
        ann.run(mishap).ok();
        assert_is_held(&ann.json(&["link", "share", "bob", "notes.md"]), "an earlier rule");
    }
}

#[test]
fn a_file_that_was_made_between_turns_is_known_until_it_is_committed() {
    let (world, ann, bob) = start(&[(".gitignore", "*.local\n")], &[("first.local", "1\n")]);
    write(&world.project("api"), "later.local", NOTES);
    await_inventory(&world, "later.local");
    ann.run("mv later.local notes.py").ok();
    assert_is_held(&ann.json(&["link", "share", "bob", "notes.py"]), "copied or moved");

    ann.run("git add notes.py; GIT_COMMITTER_DATE=2099-01-01T00:00 git -c user.name=A -c user.email=a@b commit -m notes").ok();
    ann.run("echo more >>notes.py").ok();
    assert!(diff(&world, &ann, &bob).contains("+more"));
}

#[test]
fn what_a_build_an_editor_or_a_template_shares_with_a_private_file_is_not_held() {
    let (code, page) = ("export const port = 8080;\n", "# How to start it\nRun the server.\n");
    let settings = "DATABASE=development\nLOG_LEVEL=verbose\n";
    let others = [
        ("src/a.ts", code),
        ("src/a.js", code),
        ("dist/bundle.js", code),
        ("guide.md", page),
        ("guide.md~", page),
        ("dist/guide.md", page),
        (".env", &format!("{settings}USER=annabel\n")),
    ];
    let (world, ann, bob) = start(&[(".gitignore", "*.js\n*~\ndist/\n.env\n")], &others);
    let api = world.project("api");
    write(&api, ".env.example", settings);
    write(&api, "README.md", &format!("Set these:\n{settings}"));
    write(&api, "src/a.ts", &format!("// Edited.\n{code}"));
    write(&api, "guide.md", &format!("Edited.\n{page}"));
    let patch = diff(&world, &ann, &bob);
    assert!(["+export const", "+Run the", "+LOG_LEVEL"].iter().all(|it| patch.contains(it)), "{patch}");
}

#[test]
fn an_unknown_file_that_was_moved_over_a_committed_one_is_held_and_a_restored_version_is_not() {
    let tracked = [(".gitignore", "*.local\n"), ("README.md", "# Api\n"), ("guide.md", NOTES)];
    let (world, ann, _bob) = start(&tracked, &[("first.local", "1\n")]);
    ann.run("echo Private words >~/notes; cp guide.md ~/guide; echo More >>~/guide").ok();
    ann.run("touch -t 202001010000 ~/notes ~/guide; mv ~/notes README.md; mv ~/guide guide.md").ok();
    assert_is_held(&ann.json(&["link", "share", "bob", "README.md"]), "moved here");
    world.reaches(&ann.json(&["link", "share", "bob", "guide.md"]), "delivered");
}

#[test]
fn a_repository_in_an_ignored_folder_shares_its_own_files() {
    let (world, bob) = single();
    let (api, inner) = (world.project("api"), world.project("api").join("clones/inner"));
    write(&api, ".gitignore", "clones/\n");
    committed(&world, "api");
    write(&api, "clones/list.txt", "inner\n");
    write(&inner, "notes.md", NOTES);
    git(&world, &inner, &["init"]);
    let _ann = world.fake(&api, "ann");
    await_inventory(&world, "list.txt");
    let sent = world.fake(&inner, "cat").json(&["link", "share", bob.address(), "notes.md"]);
    world.reaches(&sent, "delivered");
}

#[test]
fn a_project_that_another_has_an_ignored_link_to_shares_its_own_files() {
    let (world, bob) = single();
    let (api, shop) = (world.project("api"), world.project("shop"));
    write(&shop, "src/notes.md", NOTES);
    write(&api, ".gitignore", "*.local\n");
    symlink(shop.join("src"), api.join("shop.local")).unwrap();
    write(&api, "x.local", "1\n");
    let _ann = world.fake(&api, "ann");
    await_inventory(&world, "x.local");
    world.reaches(&bob.json(&["link", "share", "ann", "src/notes.md"]), "delivered");
}

#[test]
fn a_later_file_is_held_where_git_once_ignored_it_until_its_folder_is_committed() {
    let others = [
        (".git/info/exclude", "report.csv\nmine/\nhr/\n*.log\n"),
        ("logs/a.log", "1\n"),
        ("mine/a", "1\n"),
        ("hr/a", "1\n"),
        ("report.csv", "1\n"),
    ];
    let (world, ann, _bob) = start(&[("README.md", "# Api\n")], &others);
    await_inventory(&world, "hr/a");
    ann.run("echo '#' >.git/info/exclude; mv hr staff; mv report.csv ~").ok();
    let share = |name| {
        write(&world.project("api"), name, name);
        ann.json(&["link", "share", "bob", name])
    };
    for name in ["report.csv", "mine/b.py", "staff/b.py"] {
        assert_is_held(&share(name), "an earlier rule");
    }
    world.reaches(&share("logs/rotate.py"), "delivered");
    git(&world, &world.project("api"), &["add", "staff/b.py"]);
    git(&world, &world.project("api"), &["commit", "-m", "Staff"]);
    world.reaches(&share("staff/c.py"), "delivered");
}

#[test]
fn source_code_is_not_taken_for_a_copy_of_its_own_build_or_backup() {
    let tracked = [
        (".gitignore", "dist/\n*.bak\n"),
        ("src/a.js", "let a;\n"),
        ("src/b.js", "let basket;\n"),
        ("src/c.js", "let c;\n"),
    ];
    let others =
        [("src/a.js", "let added;\n"), ("dist/a.js", "let added;\n"), ("src/c.js.bak", "let changed;\n")];
    let (world, ann, bob) = start(&tracked, &others);
    ann.run("git -c user.name=A -c user.email=a@b stash; git stash pop; mv src/c.js.bak src/c.js").ok();
    ann.run("cp src/b.js dist; git mv src/b.js src/basket.js").ok();
    let patch = diff(&world, &ann, &bob);
    assert!(
        ["+let added", "+let changed", "to src/basket.js"].iter().all(|it| patch.contains(it)),
        "{patch}"
    );
}

#[test]
fn what_was_not_committed_when_the_inventory_was_damaged_is_held() {
    let (world, ann, _bob) = start(&[(".gitignore", "*.local\n")], &[("x.local", NOTES)]);
    world.json(&["down"]);
    ann.run("cp x.local notes.py; rm x.local").ok();
    for list in world.tieline_home().join("inventories").read_dir().unwrap() {
        fs::write(list.unwrap().path(), "{").unwrap();
    }
    assert_is_held(&ann.json(&["link", "share", "bob", "notes.py"]), "was damaged");
    await_inventory(&world, "damaged_at");
    assert_is_held(&ann.json(&["link", "share", "bob", "notes.py"]), "was damaged");
}

#[test]
fn renamed_code_is_not_taken_for_a_copy_of_a_backup_or_a_build_under_its_old_name() {
    let tracked = [(".gitignore", "dist/\n*~\n"), ("app.py", "print('committed')\n")];
    let others = [("util.py~", "def total(): pass\n"), ("dist/old.py", "print('committed')\n")];
    let (world, ann, bob) = start(&tracked, &others);
    ann.run("cat util.py~ >maths.py; cat app.py >main.py; rm app.py").ok();
    let patch = diff(&world, &ann, &bob);
    assert!(patch.contains("+def total") && patch.contains("to main.py"), "{patch}");
}

#[test]
fn a_template_may_gain_a_setting_that_its_private_file_has_too() {
    let tracked = [(".gitignore", ".env\n"), (".env.example", "HOST=localhost\nCUSTOMER=\n")];
    let (world, ann, _bob) =
        start(&tracked, &[(".env", "HOST=localhost\nCUSTOMER=Northern\nLOG_LEVEL=debug\n")]);
    ann.run("echo LOG_LEVEL=debug >>.env.example").ok();
    world.reaches(&ann.json(&["link", "share", "bob", ".env.example"]), "delivered");
    ann.run("echo CUSTOMER=Northern >>.env.example").ok();
    assert_is_held(&ann.json(&["link", "share", "bob", ".env.example"]), "copied or moved");
}

#[test]
fn a_copy_is_held_once_its_original_has_been_written_over() {
    let (world, ann, _bob) = start(&[(".gitignore", "*.local\n")], &[("x.local", NOTES)]);
    ann.run("cp x.local plan.txt; echo A fresh start >x.local; echo 1 >later.local").ok();
    await_inventory(&world, "later.local");
    assert_is_held(&ann.json(&["link", "share", "bob", "plan.txt"]), "copied or moved");
}

#[test]
fn a_new_file_is_not_held_for_a_log_that_quotes_it_or_for_its_editors_backup() {
    let code = "def total(): return 4\n";
    let others = [("guide.md~", NOTES), ("guide.md", NOTES), ("new.py", code), ("test.log", code)];
    let (world, ann, bob) = start(&[(".gitignore", "*.log\n*~\n")], &others);
    let patch = diff(&world, &ann, &bob);
    assert!(patch.contains("b/new.py") && patch.contains("b/guide.md"), "{patch}");
}
