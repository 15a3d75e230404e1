//! Reads what a project asks to be done in a new worktree, for the person to approve.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use tieline_core::{Code, Refusal};
use tieline_protocol::team_file::{self, Team};
use tieline_protocol::{Environment, INCLUDE_FILE, SOURCE_VARIABLE, Script, Setup, WorktreeChoice};

use crate::git::{self, Objects, Repository, Shadow, shown};
use crate::launch::spelled_exactly;
use crate::project_files;

/// `scratch` is a folder that no sandboxed agent can write to.
pub fn read_setup(
    scratch: &Path,
    source: &Path,
    choice: &WorktreeChoice,
    environment: &Environment,
) -> Result<Setup, Refusal> {
    let source = Repository::find_for_person(&spelled_exactly(source), environment)?;
    let existing = match &choice.branch {
        Some(branch) if source.tip(branch)?.is_none() => {
            source.remote_branch(branch)?.map(|name| source.commit(&name)).transpose()?.flatten()
        }
        Some(branch) => source.tip(branch)?,
        None => None,
    };
    let Some(commit) = existing.or(source.commit("HEAD")?) else {
        let cause = format!("{} has no commit for a worktree to start from.", shown(&source.root));
        return Err(Refusal::new(Code::Git, cause, "Make a first commit, or do without a worktree."));
    };
    let include = include_patterns(&source)?;
    let team =
        project_file(&source, team_file::NAME)?.map(|(file, text)| Team::parse(&file, &text)).transpose()?;
    let command = team.and_then(|team| team.setup);
    let scripts = match &command {
        Some(command) => {
            scripts(&Shadow::for_person(&source, scratch, Some(&commit), Objects::Dropped)?, command)?
        }
        None => Vec::new(),
    };
    Ok(Setup { repository: source.common.to_string_lossy().into_owned(), commit, include, command, scripts })
}

pub(super) fn include_patterns(source: &Repository) -> Result<Vec<String>, Refusal> {
    let (_, text) = project_file(source, INCLUDE_FILE)?.unwrap_or_default();
    let is_pattern = |line: &&str| !line.trim().is_empty() && !line.starts_with('#');
    Ok(text.lines().filter(is_pattern).map(str::to_owned).collect())
}

/// Its path and its text. The person may keep it out of git, and a worktree that is the source then lacks it.
fn project_file(source: &Repository, name: &str) -> Result<Option<(String, String)>, Refusal> {
    let files = [Some(&*source.root), source.main_folder()].into_iter().flatten().map(|it| it.join(name));
    let found = files.map(|file| Ok(project_files::read(&file)?.map(|text| (shown(file), text))));
    found.filter_map(Result::<_, Refusal>::transpose).next().transpose()
}

/// To edit a script that the command runs is to change the command. A word names each committed file whose path
/// ends in it, since the command may change its folder first.
fn scripts(shadow: &Shadow, command: &str) -> Result<Vec<Script>, Refusal> {
    let mut words = words_of(command);
    words.extend(shlex::split(command).unwrap_or_default());
    let is_plain = |part: &&OsStr| {
        *part != "." && *part != ".." && *part != "/" && !part.as_encoded_bytes().contains(&b'$')
    };
    let ends: BTreeSet<PathBuf> =
        words.iter().map(|word| Path::new(word).iter().filter(is_plain).collect()).collect();
    let mut committed = git::paths(&mut shadow.git(&["ls-tree", "-r", "-z", "--name-only", "HEAD"]))?;
    committed.retain(|path| ends.iter().any(|end| end.file_name().is_some() && path.ends_with(end)));
    let mut scripts = Vec::new();
    for path in committed.iter().map(shown) {
        let mut look_up =
            shadow.git(&["cat-file", "--follow-symlinks", "--batch-check=%(objecttype) %(objectname)"]);
        let found = git::line(look_up.stdin(git::input(format!("HEAD:{path}\n").as_bytes())?))?;
        if let Some(hash) = found.strip_prefix("blob ") {
            let bytes = git::run_within(&mut shadow.git(&["cat-file", "blob", hash]), project_files::LIMIT)?;
            scripts.push(Script {
                path,
                hash: hash.to_owned(),
                text: bytes.and_then(|it| String::from_utf8(it).ok()),
            });
        }
    }
    // What it runs from the source tree need not even be committed. What it only copies may be a secret.
    let is_copying =
        |part: &&str| part.split_whitespace().next().is_some_and(|it| ["cp", "ln", "rsync"].contains(&it));
    for word in command
        .split([';', '&', '|', '\n'])
        .filter(|part| !is_copying(part))
        .flat_map(|part| words_of(&part.replace(['"', '{', '}'], "")))
    {
        let Some(inside) = word.strip_prefix(&format!("${SOURCE_VARIABLE}/")) else { continue };
        let file = shadow.repository.root.join(inside);
        if file.is_file() {
            let hash = git::line(shadow.git(&["hash-object", "--no-filters", "--"]).arg(&file))?;
            scripts.push(Script {
                path: shown(&file),
                hash,
                text: project_files::read(&file).unwrap_or_default(),
            });
        }
    }
    Ok(scripts)
}

fn words_of(command: &str) -> Vec<String> {
    command.split(|it: char| it.is_whitespace() || ";&|()<>='\"`".contains(it)).map(str::to_owned).collect()
}
