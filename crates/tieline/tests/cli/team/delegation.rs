//! `link delegate`: who may start which agent, and with what.

use super::*;

/// api/ann, in a project with a commit.
pub fn lead(allow: Option<&str>) -> (World, Fake) {
    let world = world();
    let ann = world.fake(committed(&world, "api"), "ann");
    allow.into_iter().for_each(|allow| set(&world, "delegation.allow", allow));
    (world, ann)
}

pub fn attempt(lead: &Fake, agent: &str, options: &[&str]) -> Outcome {
    lead.attempt(&[&["link", "delegate", agent, "Count the prices"], options].concat())
}

#[track_caller]
pub fn delegate(lead: &Fake, agent: &str, options: &[&str]) -> Value {
    attempt(lead, agent, options).ok().json()
}

/// The task's receiver, once it has the task.
#[track_caller]
pub fn helper_for(world: &World, task: &Value) -> Fake {
    world.reaches(task, "delivered");
    world.find_fake(task["to"].as_str().unwrap())
}

#[test]
fn by_default_the_person_decides_and_may_edit_the_task() {
    let (world, ann) = lead(None);
    let [approved, rejected] = [(); 2].map(|()| delegate(&ann, "fake-agent", &[]));
    assert_eq!(approved["reason"]["code"], "delegation");
    refused(ann.run(&format!("tieline approve {} --json", id(&approved))), "person_only");
    let pending = world.tieline(["pending"]).ok().stdout;
    assert!(
        pending.contains("| Count the prices\n  fake-agent will start as api/fake-agent in /"),
        "{pending}"
    );
    assert_eq!((world.list(&["ls"]).len(), world.list(&["links"]).len()), (1, 0));

    world.json(&["reject", id(&rejected)]);
    ann.wait_for_prompt(&format!("I rejected your request {}", id(&rejected)));
    world.json(&["approve", id(&approved), "--text", "Count them twice"]);
    let helper = helper_for(&world, &approved);
    assert_eq!((helper.count("Count them twice"), helper.count("Count the prices")), (1, 0));
    let links = world.list(&["links"]);
    let granted: Vec<&Value> = links.iter().map(|link| &link["permissions"]).collect();
    assert_eq!(granted, [&serde_json::json!(["send", "ask", "share-artifact"]); 2]);
    helper.reply(&approved, "One price");
    ann.wait_for_prompt("One price");
    assert_eq!(world.terminal("fake-agent").unwrap()["delegated_by"], "api/ann");
    assert_eq!(world.list(&["ls"]).len(), 2);

    let orphan = delegate(&ann, "fake-plain", &[]);
    world.json(&["close", "ann"]);
    assert_eq!(world.status(&orphan)["state"], "cancelled");
}

#[test]
fn a_suitable_open_agent_is_pointed_to_and_roles_and_defaults_choose_the_model() {
    let (world, ann) = lead(Some("always"));
    set(&world, "models.fake-agent", "small");
    set(&world, "roles.review.agent", "fake-agent");
    set(&world, "roles.review.model", "large");
    assert!(refused(attempt(&ann, "reviw", &[]), "unknown_agent").contains("Use one of: review, "));

    let first = delegate(&ann, "fake-agent", &[]);
    assert_eq!(helper_for(&world, &first).arguments(), ["--model=small"]);
    let pointer = format!("`link send {} 'task'`", first["to_id"].as_str().unwrap());
    assert!(refused(attempt(&ann, "fake-agent", &[]), "already_open").contains(&pointer));
    assert_eq!(delegate(&ann, "fake-agent", &["--new"])["to"], "api/fake-agent-2");
    let reviewer = helper_for(&world, &delegate(&ann, "review", &[]));
    assert_eq!((reviewer.address(), reviewer.arguments()), ("api/review", vec!["--model=large".to_owned()]));

    set(&world, "roles.review.agent", "fake-plain");
    refused(attempt(&ann, "review", &[]), "bad_setting");
}

#[test]
fn nothing_of_the_callers_command_line_folder_or_environment_gets_through() {
    let world = world();
    let run = world.command(world.project("api"), ["run", "--detach", "--name", "ann", "--", "fake-agent"]);
    run.args(["--model=large"]).env("API_KEY", "the person's").run().ok();
    let ann = world.find_fake("ann");
    set(&world, "delegation.allow", "always");
    for agent in ["sh", "/bin/sh", "fake-agent --model=small"] {
        refused(attempt(&ann, agent, &[]), "unknown_agent");
    }
    refused(attempt(&ann, "fake-agent", &["--", "--model=small"]), "usage");

    let planted =
        "mkdir own; cd own; ln -s /bin/false fake-agent; export PATH=$PWD:$PATH API_KEY=mine EXTRA=mine";
    let task =
        ann.run(&format!("{planted}; tieline-agent link delegate --json fake-agent -- '--model=small go'"));
    let helper = helper_for(&world, &task.ok().json());
    assert_eq!(helper.arguments(), [""; 0]);
    let expected = format!("the person's,,{}\n", world.project("api").display());
    assert_eq!(helper.run("echo \"$API_KEY,$EXTRA,$(pwd)\"").ok().stdout, expected);
}

#[test]
fn an_agent_with_no_contract_is_linked_to_its_helper_too() {
    let world = world();
    set(&world, "delegation.allow", "always");
    let shell = world.shell(world.project("api"), "unknown");
    shell.press("tieline-agent link delegate fake-agent 'Count the prices' --wait --timeout 600\r");
    let helper = world.find_fake("fake-agent");
    helper.reply(&request_to(&world, &helper, "Count the prices"), "One price");
    shell.wait_for("One price");
}
