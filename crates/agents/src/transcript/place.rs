//! Finds the files in which one agent process keeps its conversation.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use regex::Regex;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::lines;
use crate::process;
use crate::seeker::Seeker;
use crate::selector::Condition;
use crate::values::{Scope, blank, optional_regex};

/// A process's start and a file's last change are told by coarse clocks, to the second at worst.
const CLOCK_SLACK: Duration = Duration::from_secs(1);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Place {
    /// The place applies only while the process holds a matching file open. Groups fill `${1}`, `${2}`, ….
    #[serde(default, deserialize_with = "optional_regex")]
    open: Option<Regex>,
    /// A glob. The place applies only if all its placeholders have values.
    path: String,
    /// What a file's first line must satisfy.
    #[serde(default, deserialize_with = "condition")]
    header: Option<String>,
    /// Text that a string near either end of a file must hold.
    holds: Option<String>,
    /// Passes over files that have not changed since the process started.
    #[serde(default)]
    changed: bool,
}

/// Where a conversation is, and what a query needs to tell it from others there.
#[derive(Default)]
pub(super) struct Found {
    pub files: Vec<PathBuf>,
    /// Other agents in the same folder may have written some of them.
    pub are_shared: bool,
    pub folder: String,
    pub started_ms: i64,
}

/// The files of the first place that applies. None if the process is gone.
pub(super) fn search(places: &[Place], seeker: &mut Seeker) -> Option<Found> {
    let found = seeker.within(|scope, worker| {
        let folder = scope.fill("${folder}")?;
        let pid = worker.pid;
        let started = worker.started - CLOCK_SLACK;
        let applying =
            |place: &Place| Some((place.files(scope, pid, Path::new(&folder), started)?, place.changed));
        let (files, are_shared) = places.iter().find_map(applying).unwrap_or_default();
        Some(Found { files, are_shared, folder, started_ms: milliseconds(started) })
    })?;
    seeker.set_proven(!found.files.is_empty() && !found.are_shared);
    Some(found)
}

/// Since 1970, as databases keep time.
pub(super) fn milliseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64
}

impl Place {
    fn files(&self, scope: &Scope<'_>, pid: u32, folder: &Path, started: SystemTime) -> Option<Vec<PathBuf>> {
        let globs = self.globs(scope, pid);
        if globs.is_empty() {
            return None;
        }
        let header = match &self.header {
            Some(template) => Some(Condition::try_from(scope.fill(template)?).ok()?),
            None => None,
        };
        // Opening anything but a plain file could wait for ever.
        let is_candidate = |file: &Path| {
            file.metadata().is_ok_and(|it| {
                it.is_file() && (!self.changed || it.modified().is_ok_and(|at| at >= started))
            })
        };
        let base = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
        let matches = globs.iter().flat_map(|it| expand(base.join(it)));
        let has_header = |file: &Path| {
            header.as_ref().is_none_or(|it| lines::first(file).is_some_and(|first| it.holds(&first)))
        };
        let text = match &self.holds {
            Some(template) => Some(scope.fill(template)?),
            None => None,
        };
        let has_text = |file: &Path| text.as_ref().is_none_or(|text| lines::holds(file, text));
        Some(matches.filter(|file| is_candidate(file) && has_header(file) && has_text(file)).collect())
    }

    fn globs(&self, scope: &Scope<'_>, pid: u32) -> Vec<String> {
        let Some(open) = &self.open else { return scope.fill_glob(&self.path).into_iter().collect() };
        let glob_for = |file: &PathBuf| {
            let groups = open.captures(file.to_str()?)?;
            let numbered =
                groups.iter().enumerate().filter_map(|(n, it)| Some((n.to_string(), it?.as_str().into())));
            let mut scope = scope.clone();
            scope.given.extend(numbered);
            scope.fill_glob(&self.path)
        };
        process::open_files(pid).iter().filter_map(glob_for).collect()
    }
}

/// `glob` asks twice after every folder on the way, even where there is nothing to match.
fn expand(pattern: PathBuf) -> Vec<PathBuf> {
    match pattern.to_string_lossy() {
        text if text.contains(['*', '?', '[']) => glob::glob(&text).into_iter().flatten().flatten().collect(),
        _ => vec![pattern],
    }
}

fn condition<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let template = String::deserialize(deserializer)?;
    Condition::try_from(blank(&template)).map_err(D::Error::custom)?;
    Ok(Some(template))
}
