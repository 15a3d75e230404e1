//! Pasted text attaches no file.

mod support;

use support::{Scratch, contracts};

fn escape(kind: &str, text: &str) -> String {
    let folder = Scratch::new();
    for name in ["notes.md", "a b.md", "docs/über.md"] {
        folder.write(name, "");
    }
    contracts().get(kind).unwrap().escape(text, &folder.path)
}

#[test]
fn a_mention_of_something_that_exists_is_escaped() {
    let words = r#"@notes.md|@notes.md,|@notes.md#L1|@notes.md:3|@"a b.md"|@./docs|@docs/über.md。|@~/|@/"#;
    for word in words.split('|') {
        assert_eq!(escape("claude", &format!("see {word} ({word})")), format!(r"see \{word} (\{word})"));
        assert_eq!(escape("copilot", &format!("see {word}")), format!(r"see @\{}", &word[1..]));
    }
}

#[test]
fn other_at_signs_survive() {
    let text = r"@Override a@notes.md @notes @docs-team @docs/gone.md @./gone @ @@ -1 +1 @@ \@notes.md @";
    assert_eq!(escape("claude", text), text);
}

#[test]
fn an_agent_that_guesses_at_files_has_every_at_sign_escaped_once() {
    assert_eq!(escape("gemini", r"@NOT a@b \@c"), r"\@NOT a\@b \@c");
}

#[test]
fn an_agent_that_attaches_nothing_gets_the_text_as_it_is() {
    assert_eq!(escape("codex", "see @notes.md now"), "see @notes.md now");
}
