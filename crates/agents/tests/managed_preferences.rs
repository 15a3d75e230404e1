//! Claude Code's policy as MDM leaves it on a Mac.

mod support;

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use support::{Scratch, StandIn, command, load};
use tieline_agents::{Contracts, Setup};

/// One policy in both formats, written by Python's `plistlib`. It also has a date and bytes, which JSON lacks.
const POLICIES: [&[u8]; 2] = [include_bytes!("policies/xml.plist"), include_bytes!("policies/binary.plist")];
const FOR_THE_MAC: &str = "Library/Managed Preferences/com.anthropic.claudecode.plist";
const FOR_ANN: &str = "Library/Managed Preferences/ann/com.anthropic.claudecode.plist";

/// A folder that is both the root of a Mac's disk and a user's home.
struct Mac {
    root: Scratch,
    contracts: Contracts,
}

impl Mac {
    fn with(file: &str, policy: &[u8]) -> Mac {
        let contract = include_str!("../contracts/claude.toml").replace("\"/Library/", "\"${HOME}/Library/");
        let (contracts, errors) = load(&[("claude.toml", &contract)]);
        assert_eq!(errors, []);
        let root = Scratch::new();
        fs::write(root.write(file, ""), policy).unwrap();
        Mac { root, contracts }
    }

    fn gives_a_plugin_to(&self, user: &str) -> bool {
        let root = &self.root.path;
        let prepared = self.contracts.get("claude").unwrap().prepare(Setup {
            command: &command("claude"),
            folder: root,
            environment: &[("HOME".into(), root.into()), ("USER".into(), user.into())],
            briefing: "",
            verbs: Path::new("/state/bin/tieline-agent"),
            files: root,
            spool: Path::new("/tmp/spool"),
        });
        let is_plugin = |word: &OsString| word.to_string_lossy().starts_with("--plugin-dir=");
        prepared.unwrap().command.iter().any(is_plugin)
    }

    fn unreadable(&self) -> std::io::Result<Vec<String>> {
        let process = StandIn::start("claude", "echo", &self.root.path, &[("HOME", &self.root.path)]);
        let rules = self.contracts.in_foreground(process.pid()).unwrap().read_rules(|_| None)?;
        Ok(rules.into_iter().map(|rule| rule.pattern).collect())
    }
}

#[test]
fn a_policy_binds_the_whole_mac_or_one_user() {
    for policy in POLICIES {
        let binds = |file| ["ann", "bob"].map(|user| !Mac::with(file, policy).gives_a_plugin_to(user));
        assert_eq!([binds(FOR_THE_MAC), binds(FOR_ANN)], [[true, true], [true, false]]);
    }
}

#[test]
fn a_policy_outranks_the_managed_files_and_yields_to_the_server() {
    let mac = Mac::with(FOR_THE_MAC, POLICIES[1]);
    let allowing = r#"{"disableSideloadFlags": false}"#;
    mac.root.write("Library/Application Support/ClaudeCode/managed-settings.json", allowing);
    assert!(!mac.gives_a_plugin_to("ann"));
    mac.root.write(".claude/remote-settings.json", allowing);
    assert!(mac.gives_a_plugin_to("ann"));
}

#[test]
fn a_policy_names_unreadable_files_and_one_that_is_cut_short_is_an_error() {
    for policy in POLICIES {
        assert_eq!(Mac::with(FOR_THE_MAC, policy).unreadable().unwrap(), ["prices.csv"]);
        let error = Mac::with(FOR_THE_MAC, &policy[..policy.len() / 2]).unreadable().unwrap_err();
        assert!(error.to_string().contains(FOR_THE_MAC), "{error}");
    }
}
