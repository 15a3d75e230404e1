//! `skill install`, `status` and `uninstall`.

use std::fs;

use crate::*;

fn states(world: &World, command: &str) -> Vec<Value> {
    world
        .tieline(["skill", command, "--json"])
        .json()
        .as_array()
        .unwrap()
        .iter()
        .map(|copy| copy["state"].clone())
        .collect()
}

#[test]
fn the_skill_is_installed_and_removed_without_touching_its_neighbours() {
    let world = world();
    let folder = world.home().join(".agents/skills/tieline");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("notes.md"), "mine").unwrap();
    assert_eq!(states(&world, "status"), ["missing", "missing"]);
    assert_eq!(states(&world, "install"), ["current", "current"]);
    assert!(
        fs::read_to_string(folder.join("SKILL.md")).unwrap().starts_with("---\nname: tieline\ndescription: ")
    );

    assert_eq!(states(&world, "uninstall"), ["missing", "missing"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert!(!world.home().join(".claude/skills/tieline").exists());
}

#[test]
fn a_skill_that_the_person_edited_is_theirs() {
    let world = world();
    states(&world, "install");
    let path = world.home().join(".claude/skills/tieline/SKILL.md");
    let edited = fs::read_to_string(&path).unwrap().replace("# Tieline", "# My Tieline");
    fs::write(&path, &edited).unwrap();
    world.tieline(["skill", "install"]).exits(1);
    assert_eq!(states(&world, "uninstall"), ["missing", "yours"]);
    assert_eq!(fs::read_to_string(path).unwrap(), edited);
}

#[test]
fn a_skill_written_for_another_home_is_outdated_and_gets_replaced() {
    let world = world();
    let other = world.home().join("other");
    for command in [&["skill", "install"][..], &["down"]] {
        world.command(world.home(), command).env("TIELINE_HOME", &other).run().ok();
    }
    fs::remove_dir_all(fs::read_link(other.join("temp")).unwrap()).unwrap();
    assert_eq!(states(&world, "status"), ["outdated", "outdated"]);
    assert_eq!(states(&world, "install"), ["current", "current"]);
}

#[test]
fn the_skill_goes_where_the_agent_looks_and_its_command_runs_as_it_stands() {
    let world = world();
    let (config, home) = (world.home().join("moved"), world.home().join("it's a $HOME"));
    for command in [&["skill", "install"][..], &["down"]] {
        let call = world.command(world.home(), command);
        call.env("CLAUDE_CONFIG_DIR", &config).env("TIELINE_HOME", &home).run().ok();
    }
    fs::remove_dir_all(fs::read_link(home.join("temp")).unwrap()).unwrap();
    let skill = fs::read_to_string(config.join("skills/tieline/SKILL.md")).unwrap();
    let verbs = skill.split_once("run it as `").unwrap().1.split_once('`').unwrap().0;
    world.program(world.home(), "sh").args(["-c", &format!("{verbs} --help")]).run().ok();
}
