//! Reads what is to be shared. This runs in the caller's process under a pre-approved verb, so it
//! trusts neither its environment nor the repository.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::fs::{Mode, OFlags};
use tieline_core::{Code, Refusal};

use crate::git::{self, Repository, Shadow, entries, run, shown};

pub const LIMIT: u64 = 25 << 20;

/// In bytes. Of a long name the end is kept, since its extension tells an agent what the file is.
const NAME_LIMIT: usize = 120;
const TEMP: &str = "/tmp";
/// Where systems install git. The caller's `PATH` could lead to any program.
const SYSTEM_PATH: &str = "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin:/run/current-system/sw/bin";
const READ: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::NOCTTY).union(OFlags::CLOEXEC);
/// Passing through a folder needs no right to list it.
#[cfg(target_os = "linux")]
const PASS: OFlags = OFlags::PATH.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);
#[cfg(not(target_os = "linux"))]
const PASS: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// The system's own, whatever `TMPDIR` says: an agent could set that to any folder.
pub fn temp_folders() -> Vec<PathBuf> {
    let mut folders = vec![PathBuf::from(TEMP)];
    if cfg!(target_os = "macos") {
        let asked = Command::new("/usr/bin/getconf").arg("DARWIN_USER_TEMP_DIR").env_clear().output();
        let answer = asked.ok().filter(|output| output.status.success());
        folders.extend(answer.map(|output| git::text(output.stdout).into()));
    }
    folders
}

/// A regular file. With `allowed`, only one that lies in those folders and nowhere else.
pub fn read_file(path: &Path, allowed: Option<&[PathBuf]>) -> Result<Content, Refusal> {
    let unreadable = |error: io::Error| {
        Refusal::new(Code::Io, format!("{} cannot be read: {error}.", shown(path)), "Check the path.")
    };
    let real = path.canonicalize().map_err(unreadable)?;
    let holds_it = |folder: &PathBuf| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
    if allowed.is_some_and(|folders| !folders.iter().any(holds_it)) {
        let cause = format!("{} is outside your project and the temp folder.", shown(path));
        return Err(Refusal::new(
            Code::OutsideProject,
            cause,
            "Copy it into your project, and share the copy.",
        ));
    }
    let check = |metadata: Metadata| {
        if !metadata.is_file() {
            let cause = format!("{} is not a regular file.", shown(path));
            return Err(Refusal::new(Code::Usage, cause, "Share one file. Pack a folder into an archive."));
        }
        allowed.map_or(Ok(()), |_| check_single_name(path, &metadata))?;
        check_size(&shown(path), metadata.len())
    };
    // Before, since opening a device can act on it, and after, since it may have been swapped.
    check(real.symlink_metadata().map_err(unreadable)?)?;
    let file = open_without_links(&real).map_err(unreadable)?;
    check(file.metadata().map_err(unreadable)?)?;
    let bytes = read_past_limit(file).map_err(unreadable)?;
    check_size(&shown(path), bytes.len() as u64)?;
    Ok(Content { name: shown(path.file_name().unwrap_or_default()), bytes })
}

/// All that differs from HEAD in the project, untracked files included, as a patch for `git apply`.
pub fn read_diff(project: &Path) -> Result<Content, Refusal> {
    let mut environment = crate::environment::current();
    environment.insert("PATH".into(), SYSTEM_PATH.into());
    let repository = Repository::find(project, &environment)?;
    check_own_objects(&repository.common.join("objects"))?;
    let head = repository.commit("HEAD")?;
    let shadow = Shadow::new(&repository, Path::new(TEMP), head.as_deref())?;
    let git = |arguments: &[&str]| {
        let mut git = shadow.git(arguments);
        git.current_dir(project);
        git
    };
    let base = match head {
        Some(commit) => commit,
        None => run(&mut git(&["hash-object", "-t", "tree", "--stdin"])).map(git::text)?,
    };
    let diff =
        |form: &[&str]| git(&[&["diff", "--ignore-submodules=all"], form, &[&base, "--", "."]].concat());

    let others = run(&mut git(&["ls-files", "-z", "--others", "--exclude-standard"]))?;
    // A repository inside this one is listed as a folder.
    let untracked: Vec<_> = entries(&others).filter(|path| !path.as_bytes().ends_with(b"/")).collect();
    let changed = run(&mut diff(&["--name-only", "-z", "--relative", "--no-renames"]))?;
    for path in entries(&changed).chain(untracked.iter().copied()) {
        if let Some(file) = project.join(path).symlink_metadata().ok().filter(Metadata::is_file) {
            check_single_name(path.as_ref(), &file)?;
            check_size(&shown(path), file.len())?;
        }
    }
    let list = shadow.path("untracked");
    fs::write(&list, untracked.join("\0".as_ref()).as_bytes()).map_err(git::failed)?;
    let list = File::open(list).map_err(git::failed)?;
    run(git(&["update-index", "--add", "--replace", "-z", "--stdin"]).stdin(list))?;

    let bytes = read_patch(diff(&["--binary"]), &shadow.path("complaints"))?;
    if bytes.is_empty() {
        let cause = format!("{} has no changes since its last commit.", shown(project));
        return Err(Refusal::new(Code::Git, cause, "To share commits, name their branch in a message."));
    }
    Ok(Content { name: "changes.diff".into(), bytes })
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

fn check_single_name(path: &Path, file: &Metadata) -> Result<(), Refusal> {
    if file.nlink() > 1 {
        let cause = format!("{} is a hard link, perhaps to a file outside your project.", shown(path));
        return Err(Refusal::new(Code::OutsideProject, cause, "Use a copy of it."));
    }
    Ok(())
}

fn check_size(what: &str, size: u64) -> Result<(), Refusal> {
    if size > LIMIT {
        let cause = format!("{what} is larger than {} MiB.", LIMIT >> 20);
        return Err(Refusal::new(Code::TooLarge, cause, "Share a smaller part."));
    }
    Ok(())
}

fn read_past_limit(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(LIMIT + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// Step by step, so that a link put anywhere in the path since it was judged makes this fail.
fn open_without_links(real: &Path) -> io::Result<File> {
    let mut names = real.iter().peekable();
    let mut opened = rustix::fs::open("/", PASS, Mode::empty())?;
    while let Some(name) = names.next() {
        let flags = if names.peek().is_some() { PASS } else { READ };
        opened = rustix::fs::openat(opened, name, flags | OFlags::NOFOLLOW, Mode::empty())?;
    }
    Ok(opened.into())
}

/// The name of a copy goes into prompts and shells, so it needs no quoting and leads nowhere else.
pub(crate) fn plain_name(name: &str) -> String {
    let plain = name.replace(|it: char| !it.is_alphanumeric() && !"._-".contains(it), "-");
    let end = plain[plain.ceil_char_boundary(plain.len().saturating_sub(NAME_LIMIT))..]
        .trim_start_matches(['.', '-']);
    if end.is_empty() { "file" } else { end }.to_owned()
}

#[cfg(test)]
mod tests {
    use super::plain_name;

    #[test]
    fn a_name_keeps_its_words_and_its_extension_and_nothing_else() {
        assert_eq!(plain_name("画面 2026 `id`.png"), "画面-2026--id-.png");
        assert_eq!(plain_name("../../.ssh/config"), "ssh-config");
        assert_eq!(plain_name(".."), "file");
        assert!(plain_name(&format!("{}.png", "界".repeat(200))).len() <= super::NAME_LIMIT);
    }
}
