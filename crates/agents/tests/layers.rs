//! What is left of a contract when one of its files cannot be used.

mod support;

use support::{Scratch, load};
use tieline_agents::Contracts;
use tieline_agents::screen::recording;
use tieline_core::Stance;

const MEND: &str = "name = 'Mended'";
const BROKEN: &str = "name = ";

fn finds_claude_idle(contracts: &Contracts) -> bool {
    let screen = recording::parse(include_str!("../screens/claude/empty.txt")).unwrap();
    matches!(contracts.get("claude").unwrap().screen.read(&screen).stance, Stance::Idle(_))
}

#[test]
fn an_agent_is_never_idle_while_one_of_its_files_is_broken() {
    let (own, learned) = ("claude.toml", "claude.learned.toml");
    assert!(finds_claude_idle(&load(&[(own, MEND), (learned, MEND), ("codex.toml", BROKEN)]).0));
    for files in [
        &[(own, BROKEN), (learned, MEND)][..],
        &[(own, MEND), (learned, BROKEN)],
        &[(own, BROKEN), (learned, BROKEN)],
        &[(own, BROKEN)],
        &[(learned, BROKEN)],
    ] {
        assert!(!finds_claude_idle(&load(files).0), "{files:?}");
    }
}

#[test]
fn an_agent_is_never_idle_while_its_file_or_their_folder_cannot_be_read() {
    let scratch = Scratch::new();
    let link = scratch.path.join("claude.toml");
    std::os::unix::fs::symlink(scratch.path.join("moved away"), &link).unwrap();
    for folder in [&scratch.path, &link] {
        let (contracts, errors) = Contracts::load(folder);
        assert!(errors.len() == 1 && !finds_claude_idle(&contracts), "{errors:?}");

        let on_a_host = Scratch::new();
        for (name, text) in Contracts::sound_sources_in(folder) {
            on_a_host.write(&name, &text);
        }
        assert!(!finds_claude_idle(&Contracts::load(&on_a_host.path).0));
    }
}
