//! Choosing a folder for a project, and finding a project's files.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use axum::Json;
use axum::extract::{Query, State};
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};
use serde::Deserialize;

use super::{Answer, Hub};
use crate::api::{FolderListing, FolderView};
use crate::launch::unusable;

const FILES_SHOWN: usize = 50;
/// A project as large as a whole home is searched as far as this allows.
const WALK_TIME: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
pub(super) struct Place {
    #[serde(default)]
    path: String,
}

#[derive(Deserialize)]
pub(super) struct Search {
    folder: String,
    #[serde(default)]
    query: String,
}

pub(super) async fn folders(
    State(hub): State<Hub>,
    Query(Place { path }): Query<Place>,
) -> Answer<FolderListing> {
    let home = hub.inbox.ask(|engine| Ok(engine.persons_home())).await?;
    let typed = Path::new(path.trim());
    let path = home.join(typed.strip_prefix("~").unwrap_or(typed));
    Ok(Json(off_the_runtime(move || list(&path).map_err(|error| unusable(&path, &error))).await?))
}

pub(super) async fn find(
    State(hub): State<Hub>,
    Query(Search { folder, query }): Query<Search>,
) -> Answer<Vec<String>> {
    let project = hub.inbox.ask(move |engine| engine.find_project(&folder)).await?;
    Ok(Json(off_the_runtime(move || best_matches(Path::new(&project.folder), &query)).await))
}

fn list(path: &Path) -> io::Result<FolderListing> {
    let path = path.canonicalize()?;
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let view = |path: PathBuf| FolderView {
        name: text(path.file_name().unwrap_or_default().as_ref()),
        is_repository: path.join(".git").exists(),
        path: text(&path),
    };
    let entries = fs::read_dir(&path)?.flatten().map(|entry| entry.path());
    let mut folders: Vec<FolderView> = entries.filter(|path| path.is_dir()).map(view).collect();
    folders.sort_by_cached_key(|folder| (folder.name.starts_with('.'), folder.name.to_lowercase()));
    Ok(FolderListing { parent: path.parent().map(text), path: text(&path), folders })
}

fn best_matches(folder: &Path, query: &str) -> Vec<String> {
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

/// A slow disk must not hold up the terminals.
pub(super) async fn off_the_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.expect("reading and writing files does not panic")
}
