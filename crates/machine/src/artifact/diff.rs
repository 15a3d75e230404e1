//! The working tree's diff, without the files that should not leave unasked.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tieline_core::{ARTIFACT_LIMIT, Code, Refusal};
use tieline_protocol::Baseline;

use super::concern::Concern;
use super::screening::{Purpose, Screening};
use super::{Content, Reader, TEMP, find_repository, read_past_limit, too_large};
use crate::git::{self, Shadow, entries, run, shown};

/// All that has changed in the project, untracked files included, as a patch for `git apply`.
pub fn read_diff(reader: &Reader) -> Result<Content, Refusal> {
    let content = changes_in(reader)?;
    if content.bytes.is_empty() {
        Err(nothing_to_show(&reader.project, &reader.baseline, &content.left_out))
    } else {
        Ok(content)
    }
}

fn changes_in(Reader { project, rules, baseline, inventory }: &Reader) -> Result<Content, Refusal> {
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
    let mut base = shadow.since(baseline)?;
    let diff = |base: &str, form: &[&str]| {
        git(&[&["diff", "--ignore-submodules=all"], form, &[base, "--", "."]].concat())
    };

    let others = run(&mut git(&["ls-files", "-z", "--others", "--exclude-standard"]))?;
    let changed = run(&mut diff(&base, &["--name-only", "-z", "--relative", "--no-renames"]))?;
    // A repository inside this one is listed as a folder.
    let (nested, mut untracked): (Vec<&OsStr>, Vec<&OsStr>) =
        entries(&others).partition(|path| path.as_bytes().ends_with(b"/"));
    let mut withheld: Vec<&OsStr> = entries(&changed).collect();
    let files: Vec<PathBuf> = withheld.iter().chain(&untracked).map(|path| project.join(path)).collect();
    let screening =
        Screening::new(project, Some((&repository, &base)), &files, Purpose::Sharing(rules), inventory)?;
    let mut left_out: BTreeMap<&OsStr, Concern> =
        nested.into_iter().map(|it| (it, Concern::Repository)).collect();
    for &path in withheld.iter().chain(&untracked) {
        left_out.extend(concern_over(&project.join(path), &screening)?.map(|concern| (path, concern)));
    }
    untracked.retain(|path| !left_out.contains_key(path));
    run(git(&["update-index", "--add", "--replace", "-z", "--stdin"]).stdin(git::listed(&untracked)?))?;

    let renames = run(&mut diff(&base, &["--name-status", "-z", "--relative", "-M", "--diff-filter=R"]))?;
    let added =
        run(&mut diff(&base, &["--name-only", "-z", "--relative", "--no-renames", "--diff-filter=A"]))?;
    // Git pairs a committed file that was edited and renamed with what it was, and that explains its arrival.
    let renamed: HashSet<&OsStr> = entries(&renames).skip(2).step_by(3).collect();
    for path in entries(&added).filter(|path| !renamed.contains(path)) {
        if let (Some(concern), Entry::Vacant(entry)) =
            (screening.by_arrival(&project.join(path)), left_out.entry(path))
        {
            entry.insert(concern);
            withheld.push(path);
        }
    }
    let moved = moved_from(&left_out, project, &renames, &added);
    withheld.extend(&moved);
    left_out.extend(moved.into_iter().map(|path| (path, Concern::Moved)));
    withheld.retain(|path| left_out.contains_key(path));

    let staged = run(&mut git(&["ls-files", "-z", "--stage"]))?;
    left_out.extend(changed_submodules(project, &staged).map(|path| (path, Concern::Repository)));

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
    let patch = git::run_within(&mut diff(&base, &["--binary"]), ARTIFACT_LIMIT)?;
    let bytes = patch.ok_or_else(|| too_large("The diff"))?;
    let left_out =
        left_out.iter().map(|(path, concern)| format!("{} (which {concern})", shown(path))).collect();
    Ok(Content { name: "changes.diff".into(), bytes, concern: None, left_out })
}

fn concern_over(file: &Path, screening: &Screening<'_>) -> Result<Option<Concern>, Refusal> {
    // Of what is deleted or a link, a diff shows nothing new but a name.
    let metadata = file.symlink_metadata().ok().filter(Metadata::is_file);
    Ok(match (screening.by_path(file), metadata) {
        (None, Some(metadata)) if metadata.nlink() > 1 => Some(Concern::HardLink),
        (None, Some(metadata)) if metadata.len() > ARTIFACT_LIMIT => Some(Concern::Large),
        (None, Some(_)) => {
            let bytes = File::open(file)
                .and_then(read_past_limit)
                .map_err(|error| Refusal::io(shown(file), error))?;
            screening.by_content(file, &bytes).or(screening.by_memory(file))
        }
        (concern, _) => concern,
    })
}

/// The new files that were ones of `left_out`. Git cannot pair a file with its encrypted form, so names count too.
fn moved_from<'a>(
    left_out: &BTreeMap<&OsStr, Concern>,
    project: &Path,
    renames: &[u8],
    added: &'a [u8],
) -> Vec<&'a OsStr> {
    let gone: Vec<&Path> =
        left_out.keys().map(Path::new).filter(|path| !project.join(path).exists()).collect();
    let renames: Vec<&OsStr> = entries(renames).collect();
    let is_moved = |new: &&OsStr| {
        renames.chunks_exact(3).any(|rename| rename[2] == *new && left_out.contains_key(rename[1]))
            || gone.iter().any(|old| old.file_name() == Path::new(new).file_name())
    };
    entries(added).filter(|new| !left_out.contains_key(new)).filter(is_moved).collect()
}

/// Git would run their own filters to find that out.
fn changed_submodules<'a>(project: &Path, staged: &'a [u8]) -> impl Iterator<Item = &'a OsStr> {
    git::submodules(staged).filter_map(move |(path, commit)| {
        let folder = Some(project.join(path)).filter(|folder| git::is_root(folder))?;
        let head = find_repository(&folder).and_then(|repository| repository.commit("HEAD")).ok().flatten();
        let is_as_recorded = head.is_some_and(|head| commit == head.as_str())
            && changes_in(&Reader { project: folder, ..Reader::default() })
                .is_ok_and(|it| it.bytes.is_empty() && it.left_out.is_empty());
        (!is_as_recorded).then_some(path.as_os_str())
    })
}

fn nothing_to_show(project: &Path, baseline: &Baseline, left_out: &[String]) -> Refusal {
    let since = match baseline {
        Baseline { origin: Some(_), .. } => "that have yet to land",
        Baseline { start: Some(_), .. } => "since you started",
        _ => "since its last commit",
    };
    let cause = format!("{} has no changes {since}", shown(project));
    match left_out {
        [] if baseline.start.is_some() => {
            Refusal::new(Code::Git, cause + ".", "Send the message without a diff.")
        }
        [] => Refusal::new(Code::Git, cause + ".", "To share commits, name their branch in a message."),
        [first, more @ ..] => {
            let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
            let next = "A diff leaves such files out. Share one by itself, and the person is asked.";
            Refusal::new(Code::Git, format!("{cause} but to {first}{more}."), next)
        }
    }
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
