//! Whatever a body holds is plain text to the model.

use crate::*;

const AWKWARD: &str = "/help is where it starts\n!touch ran\nNow! See @notes.md and `$HOME`, <b> 認証 👩‍💻 \u{202e}\x1b[201~\nends in @note $name \\";

for_each_agent!(a_body_runs_nothing_opens_nothing_and_attaches_nothing);
fn a_body_runs_nothing_opens_nothing_and_attaches_nothing(kind: Kind) {
    let world = world();
    // Below the project's root, where a mention names other files.
    let project = world.project("api").join("api");
    std::fs::create_dir(&project).unwrap();
    std::fs::write(project.join("notes.md"), "private jottings").unwrap();
    let agent = world.real(kind, &project, "agent");
    let long: String = (0..400).map(|line| format!("{line}: the quick brown fox jumps over it\n")).collect();
    for (mark, body) in
        [("One", AWKWARD), ("Two", "see @notes.md"), ("Three", long.trim_end()), ("Four", &"a\n".repeat(60))]
    {
        let message = world.send("agent", &format!("{body}{}", if mark == "One" { "" } else { mark }));
        assert_eq!(world.reaches(&message, "delivered")["evidence"], "transcript");
        let heard = agent.model.wait_for_prompt(&format!("End of {}", id(&message)));
        let heard = heard.replace(if kind == Kind::Copilot { r"@\" } else { r"\@" }, "@");
        assert!(heard.contains(&tieline_core::text::harmless(body)), "{heard}");
        assert_eq!(agent.model.count(&format!("End of {}", id(&message))), 1);
    }
    let everything = format!("{:?}", agent.model.requests());
    assert!(
        !everything.contains("private jottings")
            && !everything.contains("tagged_files")
            && !project.join("ran").exists()
    );
}
