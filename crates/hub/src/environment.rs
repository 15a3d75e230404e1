//! Which variables a terminal gets, and which may be written down.

use std::ffi::{OsStr, OsString};

use tieline_agents::Contracts;

use crate::api::Environment;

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

pub fn current() -> Environment {
    from_pairs(std::env::vars_os())
}

pub(crate) fn from_pairs(pairs: impl IntoIterator<Item = (OsString, OsString)>) -> Environment {
    pairs.into_iter().filter_map(|(name, value)| Some((name.into_string().ok()?, value))).collect()
}

pub(crate) fn pairs(environment: &Environment) -> Vec<(OsString, OsString)> {
    environment.iter().map(|(name, value)| (name.into(), value.clone())).collect()
}

pub(crate) fn without_secrets(environment: &Environment, contracts: &Contracts) -> Environment {
    let is_harmless = |name: &str| {
        HARMLESS.contains(&name)
            || HARMLESS_ENDINGS.iter().any(|end| name.ends_with(end))
            || contracts.is_path_variable(name)
    };
    environment.clone().into_iter().filter(|(name, _)| is_harmless(name)).collect()
}

/// For a program that is not shown in the terminal that the environment comes from.
pub(crate) fn detached(environment: &Environment, folder: &OsStr) -> Environment {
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
