//! All that has changed in a terminal's tree, for the person's eyes. For a worktree it is what would land.

use std::path::Path;

use tieline_core::Refusal;
use tieline_protocol::{Baseline, Bytes, ChangedFile, Environment, PatchForm, Tree, WorkDiff};

use super::copies::Copies;
use super::work::{Pair, Snapshot, overlooked, snapshot};
use crate::git::{self, Objects, Repository, Shadow, entries, run};
use crate::launch::spelled_exactly;

/// In bytes. A page must draw it, and it may come from a host.
const PATCH_LIMIT: u64 = 8 << 20;

/// `scratch` is a folder that no sandboxed agent can write to.
pub fn diff(
    scratch: &Path,
    tree: &Tree,
    form: &PatchForm,
    environment: &Environment,
) -> Result<WorkDiff, Refusal> {
    match tree {
        Tree::Own(worktree) => {
            let pair = Pair::open(worktree, environment)?;
            let baseline = Baseline { start: Some(worktree.base.clone()), origin: pair.origin.clone() };
            compare(
                &pair.shadow(Objects::Dropped)?,
                baseline,
                Some(&Copies::of(&pair.tree, &pair.source)?),
                form,
            )
        }
        Tree::Shared { folder, start } => {
            let repository = Repository::find_for_person(&spelled_exactly(folder.as_ref()), environment)?;
            let head = repository.commit("HEAD")?;
            let shadow = Shadow::for_person(&repository, scratch, head.as_deref(), Objects::Dropped)?;
            compare(&shadow, Baseline { start: start.clone(), origin: None }, None, form)
        }
    }
}

fn compare(
    shadow: &Shadow,
    baseline: Baseline,
    copies: Option<&Copies>,
    form: &PatchForm,
) -> Result<WorkDiff, Refusal> {
    let since = shadow.since(&baseline)?;
    let Snapshot { tree, nested } = snapshot(shadow, copies, &since)?;
    let apart = |path| format!("{} is a repository of its own, and is not shown.", git::shown(path));
    let unseen = nested.iter().map(apart).chain(overlooked(shadow)?).collect();
    let version = format!("{since}..{tree}");
    let diff = |options: &[&str]| {
        shadow.git(&[&["-c", "core.quotePath=false", "diff-tree", "-r"], options, &[&since, &tree]].concat())
    };
    let patch = match form {
        PatchForm::Text { known } if known.as_ref() != Some(&version) => Some(diff(&["-p", "-M"])),
        PatchForm::Complete => Some(diff(&["--binary", "-M"])),
        _ => None,
    };
    let patch = patch.map(|mut git| git::run_within(&mut git, PATCH_LIMIT)).transpose()?;
    let counts = run(&mut diff(&["--numstat", "-z"]))?;
    let files = entries(&counts).filter_map(|entry| {
        let (added, rest) = git::split(entry, b'\t')?;
        let (removed, path) = git::split(rest, b'\t')?;
        let [added, removed] = [added, removed].map(|count| count.to_str()?.parse().ok());
        Some(ChangedFile { path: git::shown(path), added, removed })
    });
    Ok(WorkDiff {
        files: files.collect(),
        is_too_large: patch == Some(None),
        patch: patch.flatten().map(Bytes),
        lands_on: baseline.origin,
        unseen,
        version,
        tree,
    })
}
