//! The files that an agent's own rules keep it from reading unasked.

use std::io;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde::Deserialize;

use crate::seeker::Seeker;
use crate::values::optional_regex;
use crate::{Running, files};

/// The `[unreadable]` table of a contract.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Unreadable {
    /// Templates of the paths of files in the syntax of `.gitignore`.
    ignore_files: Vec<String>,
    /// The entry of `[values]` whose sources yield the rules.
    rules: Option<String>,
    /// Finds a rule in what a source yields. Its group is the pattern, and without one the rule covers every file.
    #[serde(deserialize_with = "optional_regex")]
    pattern: Option<Regex>,
}

/// A line of a `.gitignore` that lies in `folder`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadRule {
    pub folder: PathBuf,
    pub pattern: String,
}

impl Running {
    /// Fails if a file of them is there and cannot be read. An ignore file may have been cut short, deleted or left
    /// out of a worktree, so its `other_versions` count too.
    pub fn read_rules(
        &self,
        other_versions: impl Fn(&Path) -> Option<Vec<Vec<u8>>>,
    ) -> io::Result<Vec<ReadRule>> {
        let Unreadable { ignore_files, rules, pattern } = &self.contract.unreadable;
        let found = Seeker::new(self, Path::new("")).within(|scope, _| {
            let mut found = Vec::new();
            for file in ignore_files.iter().filter_map(|template| scope.fill(template)) {
                let file = scope.folder().join(file);
                let rule =
                    |line: &str| ReadRule { folder: file.with_file_name(""), pattern: line.to_owned() };
                for version in other_versions(&file).unwrap_or_default() {
                    found.extend(files::as_shown(&version).lines().map(rule));
                }
                match files::read_bytes(&file) {
                    Ok(bytes) if files::is_zeroed(&bytes) => {
                        return Some(Err(io::Error::other(format!("{} is damaged", file.display()))));
                    }
                    Ok(bytes) => found.extend(files::as_shown(&bytes).lines().map(rule)),
                    Err(_) if file.symlink_metadata().is_err() => {}
                    Err(error) => return Some(Err(io::Error::other(format!("{}: {error}", file.display())))),
                }
            }
            if let Some(file) = rules.as_ref().and_then(|name| scope.broken_file(name)) {
                return Some(Err(io::Error::other(format!(
                    "{} cannot be read, or has a mistake",
                    file.display()
                ))));
            }
            let folder = scope.folder();
            let home = Path::new(scope.variable("HOME").unwrap_or("/"));
            for text in rules.iter().flat_map(|name| scope.every(name)) {
                match pattern {
                    Some(pattern) => found.extend(pattern.captures_iter(&text).flat_map(|rule| {
                        placed(rule.get(1).map_or("*", |group| group.as_str()), folder, home)
                    })),
                    None => found.extend(placed(&text, folder, home)),
                }
            }
            Some(Ok(found))
        });
        found.unwrap_or(Ok(Vec::new()))
    }
}

/// Agents disagree on whether one leading slash means the project or the root, so it counts as both.
fn placed(pattern: &str, folder: &Path, home: &Path) -> Vec<ReadRule> {
    let rule = |folder: &Path, pattern: &str| ReadRule { folder: folder.into(), pattern: pattern.into() };
    let root = Path::new("/");
    match pattern.split_once('/') {
        Some(("~" | "$HOME", rest)) => vec![rule(home, &format!("/{rest}"))],
        Some((".", rest)) => vec![rule(folder, rest)],
        Some(("", rest)) if rest.starts_with('/') => vec![rule(root, rest)],
        Some(("", _)) => vec![rule(folder, pattern), rule(root, pattern)],
        _ => vec![rule(folder, pattern)],
    }
}
