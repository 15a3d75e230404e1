//! Codex's default sandbox denies sockets, so its commands go through the spool.

use crate::*;

#[test]
fn every_agent_verb_works_and_the_sandbox_stays_as_it_was() {
    let world = world();
    let (codex, bob) =
        (world.real(Kind::Codex, world.project("api"), "codex"), world.fake(world.project("shop"), "bob"));
    bob.work();
    let script = format!(
        r#"t() {{ {verbs} "$@" || echo FAILED; }}
        t whoami; t link peers; t link request bob --for share-artifact
        id=$(echo 'from a pipe' | t link send bob - | grep -o 'm-[0-9a-z]*')
        t link show $id; t link cancel $id; t link status; t link inbox
        {tieline} close bob; env -u TIELINE_TICKET {tieline} close bob; touch ~/escaped; echo THE''END"#,
        verbs = verbs(&world, Kind::Codex),
        tieline = env!("CARGO_BIN_EXE_tieline"),
    );
    let output = have_run(&world, &codex, "Try every verb", script, "THEEND");
    for expected in [
        "You are api/codex",
        "shop/bob  fake-agent  working",
        "(share-artifact; auto) is active",
        "to shop/bob:\nfrom a pipe",
        "The sender withdrew it.",
        "No message is waiting.",
        "Only the person may do this",
        "The hub's socket is denied here",
    ] {
        assert!(output.contains(expected), "no {expected:?} in {output}");
    }
    assert!(!output.contains("FAILED") && !world.home().join("escaped").exists(), "{output}");
    assert_eq!(world.hub_log().matches("listening").count(), 1);
}

#[test]
fn with_the_hub_down_a_sandboxed_caller_says_so_and_starts_none() {
    let world = world();
    let (codex, bob) =
        (world.real(Kind::Codex, world.project("api"), "codex"), world.fake(world.project("shop"), "bob"));
    let command = format!("{} link send bob hello 2>&1 | tee refusal", verbs(&world, Kind::Codex));
    codex.model.when("Send it", move |_| Turn::run(&command));
    world.json(&["down"]);
    codex.pane.type_line("Send it");
    let refusal = || {
        std::fs::read_to_string(world.project("api").join("refusal"))
            .ok()
            .filter(|it| it.contains("tieline up"))
    };
    assert!(world.until("the refusal", refusal).contains("withdrawn and had no effect"));
    assert_eq!(world.hub_log().matches("listening").count(), 1);

    let command = format!("{} link send bob again", verbs(&world, Kind::Codex));
    have_run(&world, &codex, "Once more", command, "request m-");
    bob.wait_for_prompt("again");
    assert_eq!(bob.count("hello"), 0);
}
