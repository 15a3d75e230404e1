//! The working tree's diff, without the files that should not leave unasked.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tieline_agents::ReadRule;
use tieline_core::{Code, Refusal};

use super::screening::Screening;
use super::{Content, TEMP, check_single_name, check_size, find_repository, read_past_limit};
use crate::git::{self, Shadow, entries, run, shown};

/// All that differs from HEAD in the project, untracked files included, as a patch for `git apply`.
pub fn read_diff(project: &Path, rules: &[ReadRule]) -> Result<Content, Refusal> {
    let project = &project.canonicalize().map_err(|error| crate::launch::unusable(project, &error))?;
    let repository = find_repository(project)?;
    check_own_objects(&repository.common.join("objects"))?;
    let head = repository.commit("HEAD")?;
    let shadow = Shadow::new(&repository, Path::new(TEMP), head.as_deref())?;
    let git = |arguments: &[&str]| {
        let mut git = shadow.git(arguments);
        git.current_dir(project);
        git
    };
    let mut base = match head {
        Some(commit) => commit,
        None => run(&mut git(&["hash-object", "-t", "tree", "--stdin"])).map(git::text)?,
    };
    let diff = |base: &str, form: &[&str]| {
        git(&[&["diff", "--ignore-submodules=all"], form, &[base, "--", "."]].concat())
    };

    let others = run(&mut git(&["ls-files", "-z", "--others", "--exclude-standard"]))?;
    let changed = run(&mut diff(&base, &["--name-only", "-z", "--relative", "--no-renames"]))?;
    // A repository inside this one is listed as a folder.
    let mut untracked: Vec<&OsStr> =
        entries(&others).filter(|path| !path.as_bytes().ends_with(b"/")).collect();
    let mut withheld: Vec<&OsStr> = entries(&changed).collect();
    let files: Vec<PathBuf> = withheld.iter().chain(&untracked).map(|path| project.join(path)).collect();
    let screening = Screening::new(project, Some(&repository), &files, rules)?;
    let mut left_out = std::collections::BTreeMap::new();
    for &path in withheld.iter().chain(&untracked) {
        let file = project.join(path);
        let concern = match screening.by_path(&file) {
            None => read_changed(&file, path)?.and_then(|bytes| screening.by_content(&file, &bytes)),
            concern => concern,
        };
        left_out.extend(concern.map(|concern| (path, format!("{} (which {concern})", shown(path)))));
    }
    untracked.retain(|path| !left_out.contains_key(path));
    withheld.retain(|path| left_out.contains_key(path));

    run(git(&["update-index", "--add", "--replace", "-z", "--stdin"]).stdin(git::listed(&untracked)?))?;
    if !withheld.is_empty() {
        // What neither side of the comparison has does not show, however many files that is.
        let other = |arguments: &[&str]| {
            let mut git = git(arguments);
            git.env("GIT_INDEX_FILE", shadow.path("base"));
            git
        };
        let remove = ["update-index", "--force-remove", "-z", "--stdin"];
        run(&mut other(&["read-tree", &base]))?;
        for mut command in [git(&remove), other(&remove)] {
            run(command.stdin(git::listed(&withheld)?))?;
        }
        base = run(&mut other(&["write-tree", "--missing-ok"])).map(git::text)?;
    }
    let bytes = read_patch(diff(&base, &["--binary"]), &shadow.path("complaints"))?;
    let left_out: Vec<String> = left_out.into_values().collect();
    if bytes.is_empty() {
        return Err(nothing_to_show(project, &left_out));
    }
    Ok(Content { name: "changes.diff".into(), bytes, concern: None, left_out })
}

/// `None` for what is deleted or a link, of which a diff shows nothing new but a name.
fn read_changed(file: &Path, path: &OsStr) -> Result<Option<Vec<u8>>, Refusal> {
    let Some(metadata) = file.symlink_metadata().ok().filter(Metadata::is_file) else { return Ok(None) };
    check_single_name(path.as_ref(), &metadata)?;
    check_size(&shown(path), metadata.len())?;
    File::open(file).and_then(read_past_limit).map(Some).map_err(|error| Refusal::io(shown(path), error))
}

fn nothing_to_show(project: &Path, left_out: &[String]) -> Refusal {
    let cause = format!("{} has no changes since its last commit", shown(project));
    match left_out {
        [] => Refusal::new(Code::Git, cause + ".", "To share commits, name their branch in a message."),
        [first, more @ ..] => {
            let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
            let next = "A diff leaves such files out. Share one by itself, and the person is asked.";
            Refusal::new(Code::Git, format!("{cause} but to {first}{more}."), next)
        }
    }
}

fn read_patch(mut diff: Command, complaints: &Path) -> Result<Vec<u8>, Refusal> {
    // To a file, since a second pipe could fill while the first is read.
    diff.stderr(File::create(complaints).map_err(git::failed)?);
    let mut running = diff.stdout(Stdio::piped()).spawn().map_err(git::failed)?;
    let read = running.stdout.take().map(read_past_limit).transpose();
    let status = running.wait().map_err(git::failed)?;
    let stdout = read.map_err(git::failed)?.unwrap_or_default();
    check_size("The diff", stdout.len() as u64)?;
    git::checked(std::process::Output { status, stdout, stderr: fs::read(complaints).map_err(git::failed)? })
}

/// With another repository's objects, a diff would print that one's files as deleted.
fn check_own_objects(objects: &Path) -> Result<(), Refusal> {
    let mut files = ignore::WalkBuilder::new(objects).standard_filters(false).build().flatten();
    if objects.is_symlink() || files.any(|file| file.path_is_symlink() || file.file_name() == "alternates") {
        let cause = format!("{} borrows from another repository.", shown(objects));
        return Err(Refusal::new(Code::OutsideProject, cause, "Write the diff to a file, and share that."));
    }
    Ok(())
}
