//! Real agents on two machines.

use crate::*;

#[test]
fn claude_code_asks_a_codex_on_another_machine() {
    let world = world();
    let host = world.host("devbox");
    let claude = world.real(Kind::Claude, world.project("acme-api"), "claude");
    let codex = world.real_with(Kind::Codex, host.project("acme-storefront"), "codex").start_on(&host);
    host.wire().delay(tieline_testkit::FAR_AWAY);

    // Codex thinks until its request is proven, so that its answer is not what proves it.
    let (question, answer, gate) = ("Does the cart call /v1/prices?", "Yes, it's in cart.ts", Gate::new());
    codex.model.when(question, {
        let gate = gate.clone();
        move |prompt| Turn::reply(prompt, answer).after(&gate)
    });
    let command = format!("tieline-agent link send {} '{question}'", codex.address());
    have_run(&world, &claude, "Ask the other agent", command, "request m-");
    let request = message_in(&codex.model.wait_for_prompt(question));
    assert_eq!(world.reaches(&request, "delivered")["evidence"], "transcript");
    gate.release();

    let request = world.reaches(&request, "answered");
    claude.model.wait_for_prompt(answer);
    assert_eq!([&request["from"], &request["to"]], ["acme-api/claude", "devbox:acme-storefront/codex"]);
    assert_eq!([&request["reply"]["body"], &request["reply"]["evidence"]], [answer, "transcript"]);
    assert_eq!((codex.model.count(question), claude.model.count(answer)), (1, 1));
    assert!(is_briefed(&codex));
}
