//! Reading and writing the settings file, which may be a link into the person's dotfiles.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tieline_core::Refusal;
use tieline_protocol::settings;

use crate::private::write_whole;

/// `None` if it is missing. A link that leads nowhere is an error: what it led to may be back soon.
pub fn read(path: &Path) -> io::Result<Option<String>> {
    match tieline_agents::read_text(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => match broken_link(path) {
            Some(link) => Err(io::Error::other(format!("the link {} leads nowhere", link.display()))),
            None => Ok(None),
        },
        text => text.map(Some),
    }
}

pub fn set(path: &Path, key: &str, value: &str) -> Result<(), Refusal> {
    let failed = |error: io::Error| Refusal::io(format_args!("{} cannot be changed", path.display()), error);
    // A file that is made in the place of one that is lost must not be what turns auto-approve on.
    let text = match broken_link(path) {
        Some(link) if link == path => "[links]\nauto_approve = false\n".to_owned(),
        _ => read(path).map_err(failed)?.unwrap_or_default(),
    };
    replace(path, &settings::with_value(&text, key, value, path)?).map_err(failed)
}

/// The file or a folder above it, if that is a link to nothing.
fn broken_link(path: &Path) -> Option<&Path> {
    path.ancestors().find(|it| it.is_symlink() && !it.exists())
}

/// In one step, and through a link, as into a folder of dotfiles.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    const MOST_LINKS: usize = 40;
    fs::create_dir_all(path.parent().expect("a file is in a folder"))?;
    let target = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    match std::iter::successors(Some(path.to_owned()), target).take(MOST_LINKS).find(|it| !it.is_symlink()) {
        Some(file) => write_whole(&file, text.as_bytes()),
        None => Err(io::Error::other("its links lead in a circle")),
    }
}
