//! A host acts only as its own terminals, and gets nothing of the laptop's.

use super::*;

/// Each would work for the person.
const PERSONS_VERBS: [&str; 6] = [
    "config set links.auto_approve false",
    "connect bob ann --for read-screen",
    "screen ann",
    "close ann",
    "run --detach -- true",
    "host rm devbox --force",
];

#[test]
fn nothing_on_a_host_is_the_person_or_one_of_the_laptops_terminals() {
    let (world, host, ann, bob) = far_pair();
    let script: String = PERSONS_VERBS.map(|verb| format!("tieline --json {verb}; ")).concat();
    let refusals = |output: &str| output.matches("person_only").count();
    let in_plain_session =
        |script: &str| host.run(&format!("export TIELINE_HOME='{}'; {script}", host.outpost().display()));

    assert_eq!(refusals(&bob.run(&script).stdout), PERSONS_VERBS.len());
    assert_eq!(refusals(&in_plain_session(&script).stdout), PERSONS_VERBS.len());
    refused(in_plain_session("tieline --json link send ann 'as the person'"), "unknown_caller");

    // At home, the person's commands in a shell terminal are the person's.
    let shell = host.launcher(host.project("api"), "sh").args(["--", "sh"]).pane();
    shell.press(format!("({script}) >refusals; tieline link send ann 'from a shell'; echo THE''END\r"));
    shell.wait_for("THEEND");
    let output = fs::read_to_string(host.on_disk(host.project("api")).join("refusals")).unwrap();
    assert_eq!(refusals(&output), PERSONS_VERBS.len(), "{output}");
    assert_eq!(world.status(&brought(&ann, "from a shell"))["from"], "devbox:api/sh");

    let ticket = ann.run("printf %s \"$TIELINE_TICKET\"").ok().stdout;
    let as_ann = format!("TIELINE_TICKET={ticket} tieline --json whoami");
    refused(in_plain_session(&as_ann), "unknown_caller");
    assert_eq!(bob.run(&as_ann).ok().json()["name"], "bob");
    assert_eq!(world.json(&["link", "status"])["sent"], json!([]));
}

#[test]
fn a_terminal_there_has_the_hosts_login_environment_and_none_of_the_laptops() {
    let world = world();
    let host = world.unadded_host("devbox");
    host.add_line(".profile", "export API_KEY=of-the-host");
    let with_secret = |call: tieline_testkit::Call| call.env("LAPTOP_KEY", "hunter2").run().ok();
    with_secret(world.command(world.home(), ["host", "add", "devbox", "devbox"]));
    with_secret(host.launcher(host.project("api"), "bob").args(["--detach", "--", "fake-agent"]));
    let bob = world.find_fake_on(&host, "bob");
    assert_eq!(
        bob.run("echo $API_KEY $HOME").ok().stdout,
        format!("of-the-host {}\n", host.home().display())
    );

    let everywhere =
        host.run("cat /proc/*/environ /proc/*/cmdline; find . /tmp -type f -exec cat {} +").stdout;
    assert!(everywhere.contains("TIELINE_TICKET="), "the search reaches the terminal");
    for laptops in ["hunter2", world.home().to_str().unwrap()] {
        assert!(!everywhere.contains(laptops), "{laptops} is on the host");
    }
}
