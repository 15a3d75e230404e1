//! The files that an agent's own settings keep it from reading.

mod support;

use std::path::{Path, PathBuf};

use support::{Scratch, StandIn, contracts};

/// Each with its folder, which is empty for the home.
fn rules_of(kind: &str, file: &str, settings: &str) -> Vec<(PathBuf, String)> {
    let home = Scratch::new();
    home.write(file, settings);
    let process = StandIn::start(kind, "echo", &home.path, &[("HOME", &home.path)]);
    let rules = contracts().in_foreground(process.pid()).unwrap().read_rules(|_| None).unwrap();
    let within = |folder: &Path| folder.strip_prefix(&home.path).unwrap_or(folder).to_owned();
    rules.into_iter().map(|rule| (within(&rule.folder), rule.pattern)).collect()
}

fn rule(folder: &str, pattern: &str) -> (PathBuf, String) {
    (folder.into(), pattern.into())
}

#[test]
fn claude_code_has_those_that_it_denies_or_asks_about() {
    let settings = r#"{"permissions": {
        "allow": ["Read(docs/**)"],
        "ask": ["Read(~/notes/**)"],
        "deny": ["Read(./prices.csv)", "Read(//etc/shadow)", "Bash(cat:*)"]
    }}"#;
    let mut rules = rules_of("claude", ".claude/settings.json", settings);
    // The home is also the project here, so its file is read as both.
    rules.sort();
    rules.dedup();
    assert_eq!(rules, [rule("", "/notes/**"), rule("", "prices.csv"), rule("/", "/etc/shadow")]);
}

#[test]
fn opencode_has_those_that_it_does_not_allow() {
    let settings = r#"{"permission": {"read": {"*": "allow", "*.csv": "deny"}, "edit": {"*.rs": "deny"}}}"#;
    assert_eq!(rules_of("opencode", ".config/opencode/opencode.json", settings), [rule("", "*.csv")]);
}

#[test]
fn settings_with_a_mistake_are_an_error_and_not_a_lack_of_rules() {
    let home = Scratch::new();
    home.write(".claude/settings.json", r#"{"permissions": {"deny": ["Read(pay.csv)"]}"#);
    let process = StandIn::start("claude", "echo", &home.path, &[("HOME", &home.path)]);
    let error = contracts().in_foreground(process.pid()).unwrap().read_rules(|_| None).unwrap_err();
    assert!(error.to_string().contains(".claude/settings.json"), "{error}");
}

#[test]
fn empty_settings_have_no_rules_and_wide_text_keeps_its_letters() {
    assert_eq!(rules_of("claude", ".claude/settings.json", ""), []);
    let wide: Vec<u8> = "\u{feff}Gehälter.csv\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(tieline_agents::as_shown(&wide), "Gehälter.csv\n");
}
