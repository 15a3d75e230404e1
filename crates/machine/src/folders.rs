//! Files for the page: choosing a folder, and finding a project's files.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};
use tieline_core::Refusal;
use tieline_protocol::{FolderListing, FolderView};

use crate::launch::unusable;

const FILES_SHOWN: usize = 50;
/// A project as large as a whole home is searched as far as this allows.
const WALK_TIME: Duration = Duration::from_secs(1);

pub fn list(path: &Path) -> Result<FolderListing, Refusal> {
    let unusable = |error| unusable(path, &error);
    let path = path.canonicalize().map_err(unusable)?;
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let view = |path: PathBuf| FolderView {
        name: text(path.file_name().unwrap_or_default().as_ref()),
        is_repository: path.join(".git").exists(),
        path: text(&path),
    };
    let entries = fs::read_dir(&path).map_err(unusable)?.flatten().map(|entry| entry.path());
    let mut folders: Vec<FolderView> = entries.filter(|path| path.is_dir()).map(view).collect();
    folders.sort_by_cached_key(|folder| (folder.name.starts_with('.'), folder.name.to_lowercase()));
    Ok(FolderListing { parent: path.parent().map(text), path: text(&path), folders })
}

pub fn best_matches(folder: &Path, query: &str) -> Vec<String> {
    let deadline = Instant::now() + WALK_TIME;
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    let entries = walk.build().flatten().take_while(|_| Instant::now() < deadline);
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let paths = files.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned()));

    let pattern = Pattern::parse(query, CaseMatching::Ignore, Normalization::Smart);
    let mut matches = pattern.match_list(paths, &mut Matcher::new(Config::DEFAULT.match_paths()));
    matches.sort_by_cached_key(|(path, score)| {
        (std::cmp::Reverse(*score), path.matches('/').count(), path.clone())
    });
    matches.into_iter().take(FILES_SHOWN).map(|(path, _)| path).collect()
}
