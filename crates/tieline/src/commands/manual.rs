//! Shell completions and manual pages, both made from the command line's grammar.

use std::fs;
use std::path::Path;

use clap_complete::Shell;
use serde_json::json;
use tieline_core::Refusal;

use super::Outcome;
use crate::cli;
use crate::report::{DONE, Report};

pub fn completions(shell: Shell) -> Outcome {
    let [whole, _] = cli::grammars();
    // The generators would offer hidden commands too.
    let mut visible = clap::Command::new("tieline")
        .version(env!("CARGO_PKG_VERSION"))
        .args(whole.get_arguments())
        .subcommands(whole.get_subcommands().filter(|command| !command.is_hide_set()));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut visible, whole.get_name(), &mut script);
    let script = String::from_utf8_lossy(&script);
    Ok(Report::new(&json!({ "script": script }), &script))
}

pub fn write_pages(folder: &Path) -> Outcome {
    let write = |grammar| clap_mangen::generate_to(grammar, folder);
    fs::create_dir_all(folder).and_then(|()| cli::grammars().into_iter().try_for_each(write)).map_err(
        |error| Refusal::io(format!("The manual pages cannot be written to {}", folder.display()), error),
    )?;
    Ok(Report::silent(DONE))
}
