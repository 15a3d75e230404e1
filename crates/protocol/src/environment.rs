//! Which variables a terminal gets, and which may be written down.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

use serde::{Deserialize, Serialize};
use tieline_agents::{Contract, Contracts};
use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};

use crate::Environment;

/// Where things are and who the user is. Most folders of settings go by the endings below.
const HARMLESS: &[&str] =
    &["PATH", "HOME", "SHELL", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TMPDIR", "SSL_CERT_FILE"];
const HARMLESS_ENDINGS: &[&str] = &["_HOME", "_DIR"];
/// These, and all that start with one and `_`, describe the person's own terminal.
const OF_OUTER_TERMINAL: &[&str] = &[
    "TERM",
    "COLORTERM",
    "COLORFGBG",
    "COLUMNS",
    "LINES",
    "TMUX",
    "STY",
    "ZELLIJ",
    "KITTY",
    "ITERM",
    "LC_TERMINAL",
    "WEZTERM",
    "GHOSTTY",
    "ALACRITTY",
    "KONSOLE",
    "VTE",
    "VSCODE",
    "WT",
    "WINDOWID",
    "OLDPWD",
    "SHLVL",
];

/// In hexadecimal digits: enough to notice a change, and far too few to give a value away.
const CHECKSUM_LENGTH: usize = 4;

/// A checksum of each variable that chooses an agent's endpoint, account, proxy or sandbox.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account(BTreeMap<String, String>);

impl Account {
    pub fn of(environment: &Environment, contract: &Contract) -> Self {
        let checksum =
            |value: &OsString| blake3::hash(value.as_encoded_bytes()).to_hex()[..CHECKSUM_LENGTH].to_owned();
        let chosen = environment
            .iter()
            .filter(|(name, value)| !value.is_empty() && contract.is_account_variable(name));
        Self(chosen.map(|(name, value)| (name.clone(), checksum(value))).collect())
    }

    /// Refuses an environment in which the agent would run on another account.
    pub fn check(&self, environment: &Environment, contract: &Contract) -> Result<(), Refusal> {
        let (Self(then), Self(now)) = (self, Self::of(environment, contract));
        let changed = then.iter().filter_map(|(name, checksum)| match now.get(name) {
            None => Some(format!("{name} is missing")),
            Some(present) => (present != checksum).then(|| format!("{name} differs")),
        });
        let added =
            now.keys().filter(|name| !then.contains_key(*name)).map(|name| format!("{name} was not set"));
        let differences: Vec<String> = changed.chain(added).collect();
        if differences.is_empty() {
            return Ok(());
        }
        let cause = format!(
            "{} ran with another endpoint, account, proxy or sandbox: {}.",
            contract.name,
            harmless_line(&differences.join(", "))
        );
        let next = "Run `tieline restart` or `tieline resume` in a shell that has the same values, or add \
                    --current-env to use that shell's as they are.";
        Err(Refusal::new(Code::EnvironmentDiffers, cause, next))
    }
}

pub fn current() -> Environment {
    from_pairs(std::env::vars_os())
}

pub fn from_pairs(pairs: impl IntoIterator<Item = (OsString, OsString)>) -> Environment {
    pairs.into_iter().filter_map(|(name, value)| Some((name.into_string().ok()?, value))).collect()
}

pub fn pairs(environment: &Environment) -> Vec<(OsString, OsString)> {
    environment.iter().map(|(name, value)| (name.into(), value.clone())).collect()
}

pub fn without_secrets(environment: &Environment, contracts: &Contracts) -> Environment {
    let is_harmless = |name: &str| {
        HARMLESS.contains(&name)
            || HARMLESS_ENDINGS.iter().any(|end| name.ends_with(end))
            || contracts.is_path_variable(name)
    };
    environment.clone().into_iter().filter(|(name, _)| is_harmless(name)).collect()
}

/// For a program that is not shown in the terminal that the environment comes from.
pub fn detached(environment: &Environment, folder: &OsStr) -> Environment {
    let is_outer = |name: &str| {
        let is_under = |known: &str| {
            name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
        };
        OF_OUTER_TERMINAL.iter().any(|known| is_under(known))
    };
    let ours = [("TERM", "xterm-256color".as_ref()), ("COLORTERM", "truecolor".as_ref()), ("PWD", folder)];
    let theirs = environment.clone().into_iter().filter(|(name, _)| !is_outer(name));
    theirs.chain(ours.map(|(name, value)| (name.to_owned(), value.to_owned()))).collect()
}
