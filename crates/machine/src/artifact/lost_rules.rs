//! Notices ignore rules that have been lost. Git takes a missing or damaged file of them for an empty one.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use tieline_agents::is_zeroed;
use tieline_core::Refusal;

use crate::git::{self, Repository};
use crate::provenance::times::{born_at, written_at};

/// Those of the files that lost rules may have covered. `is_unreadable` tells a committed file of which git has no good copy.
pub(super) fn find<'a>(
    repository: &Repository,
    files: &[&'a Path],
    is_unreadable: impl Fn(&Path) -> bool,
) -> Result<Vec<&'a Path>, Refusal> {
    let setting = git::answer(&mut repository.git(&["config", "--type=path", "core.excludesFile"]))?;
    let named = setting.filter(|path| !path.is_empty()).map(|path| repository.root.join(path));
    if named.as_ref().is_some_and(|file| !file.exists()) {
        return Ok(files.to_vec());
    }
    let personal =
        named.or_else(|| Some(etcetera::choose_base_strategy().ok()?.config_dir().join("git/ignore")));
    let folders = files.iter().flat_map(|file| file.ancestors().skip(1));
    let inside = folders.filter(|folder| folder.starts_with(&repository.root));
    let mut rule_files: BTreeSet<PathBuf> = inside.map(|folder| folder.join(".gitignore")).collect();
    let own_rules = Vec::from_iter(personal.into_iter().chain([repository.common.join("info/exclude")]));
    rule_files.extend(own_rules.iter().cloned());
    let is_lost = |file: &PathBuf| match file.metadata() {
        Ok(metadata) if metadata.is_file() && metadata.len() > 0 => {
            !fs::read(file).is_ok_and(|bytes| !is_zeroed(&bytes))
        }
        Ok(_) => is_unreadable(file),
        Err(_) => file.is_symlink() || is_unreadable(file),
    };
    if rule_files.iter().any(is_lost) {
        return Ok(files.to_vec());
    }
    // No commit has these rules. One that was emptied can have covered only the files that were there by then.
    let empty =
        own_rules.iter().filter(|file| file.is_file() && file.metadata().is_ok_and(|it| it.len() == 0));
    let emptied_at = empty.filter_map(|file| written_at(file)).max();
    Ok(files.iter().copied().filter(|file| emptied_at.is_some_and(|at| born_at(file) < at)).collect())
}
