//! An agent comes back with no more permission than it stopped with.

use super::*;

const MODES: &str = r#"
[permission]
options = [{ option = ["--model"] }]
strictest = ["--model=strictest"]
modes.careful = ["--model=careful"]

[[screen.mode]]
name = "careful"
screen = 'careful mode'
"#;

fn wild(world: &World) -> Fake {
    extend_contract(world, MODES);
    let bob = world.fake_with(world.project("shop"), "bob").args(["--model=wild"]).detached();
    in_conversation(world, "bob");
    bob
}

fn restarted_as(world: &World) -> Vec<String> {
    world.json(&["restart", "bob"]);
    world.find_fake("bob").arguments().into_iter().filter(|word| word.starts_with("--model")).collect()
}

#[test]
fn the_mode_that_was_last_shown_takes_the_place_of_the_first_commands() {
    let world = world();
    wild(&world);
    assert_eq!(restarted_as(&world), ["--model=wild"]);
    let bob = world.find_fake("bob");
    bob.print("careful mode");
    world.reaches(&world.send("bob", "hello"), "delivered");
    world.json(&["close", "bob"]);
    assert_eq!(restarted_as(&world), ["--model=careful"]);
}

#[test]
fn one_that_ended_unwatched_comes_back_in_its_strictest_mode() {
    let world = world();
    let bob = wild(&world);
    world.json(&["down"]);
    bob.exit(0);
    world.wait_for_state("bob", "closed");
    assert_eq!(restarted_as(&world), ["--model=strictest"]);
}

#[test]
fn so_does_one_whose_mode_only_a_backup_tells() {
    let world = world();
    let (ledger, backup) = (world.tieline_home().join("ledger.sqlite"), world.home().join("backup"));
    wild(&world);
    world.json(&["close", "bob"]);
    world.json(&["down"]);
    std::fs::copy(&ledger, &backup).unwrap();
    world.json(&["ls"]);
    world.json(&["down"]);
    std::fs::copy(&backup, &ledger).unwrap();
    assert_eq!(restarted_as(&world), ["--model=strictest"]);
}
