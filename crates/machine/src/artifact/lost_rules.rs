//! Notices ignore rules that have been lost. Git takes a missing or damaged file of them for an empty one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use tieline_agents::is_zeroed;
use tieline_core::Refusal;

use crate::git::{self, Repository};
use crate::provenance::times::{born_at, written_at};

pub(super) enum Lost<'a> {
    /// A file of rules cannot be read, so any file may have been covered.
    Unknown,
    /// These files were there before a file of rules above them was emptied.
    Emptied(Vec<&'a Path>),
}

/// `committed` gives what the base commit has of a file: `None` if it has none, and `Some(None)` if that cannot be read.
pub(super) fn find<'a>(
    repository: &Repository,
    files: &[&'a Path],
    committed: impl Fn(&Path) -> Option<Option<Vec<u8>>>,
) -> Result<Lost<'a>, Refusal> {
    let setting = git::answer(&mut repository.git(&["config", "--type=path", "core.excludesFile"]))?;
    let named = setting.filter(|path| !path.is_empty()).map(|path| repository.root.join(path));
    if named.as_ref().is_some_and(|file| !file.exists()) {
        return Ok(Lost::Unknown);
    }
    // Each comes with the folder that it applies to. The person's settings count, since they name a file of rules.
    let mut personal = vec![repository.common.join("info/exclude")];
    if let Ok(base) = etcetera::choose_base_strategy() {
        personal.push(named.unwrap_or(base.config_dir().join("git/ignore")));
        personal.extend([base.config_dir().join("git/config"), base.home_dir().join(".gitconfig")]);
    }
    let folders = files.iter().flat_map(|file| file.ancestors().skip(1));
    let inside = folders.filter(|folder| folder.starts_with(&repository.root));
    let mut rule_files: BTreeMap<PathBuf, &Path> =
        inside.map(|folder| (folder.join(".gitignore"), folder)).collect();
    rule_files.extend(personal.into_iter().map(|file| (file, &*repository.root)));

    let mut emptied = Vec::new();
    for (rules, folder) in rule_files {
        let is_lost = match rules.metadata() {
            Ok(it) if it.is_file() && it.len() > 0 => !fs::read(&rules).is_ok_and(|bytes| !is_zeroed(&bytes)),
            Ok(it) => {
                let committed = committed(&rules);
                if it.is_file() && committed != Some(Some(Vec::new())) {
                    let was_there =
                        |file: &&Path| file.starts_with(folder) && Some(born_at(file)) < written_at(&rules);
                    emptied.extend(files.iter().copied().filter(was_there).filter(|file| *file != rules));
                }
                committed == Some(None)
            }
            Err(_) => rules.is_symlink() || committed(&rules) == Some(None),
        };
        if is_lost {
            return Ok(Lost::Unknown);
        }
    }
    Ok(Lost::Emptied(emptied))
}
