//! What `${name|filter}` does to a value.

use std::fs;
use std::path::Path;

use rustix::fs::{Access, access};
use serde_json::Value;

#[derive(Clone, Copy)]
pub(super) enum Filter {
    /// A JSON string, which is also a string in TOML, JavaScript and JSONPath.
    Json,
    Absolute,
    /// The root of the repository that holds a folder, or else the folder.
    GitRoot,
    /// A folder and each one above it, as the names of a JSONPath selector.
    Upwards,
    /// No value unless it is a folder in which we may write.
    Writable,
    /// A short hash, fit for a file name.
    Digest,
    /// The first group of a UUID.
    Short,
}

impl Filter {
    pub fn named(name: &str) -> Option<Filter> {
        match name {
            "json" => Some(Filter::Json),
            "absolute" => Some(Filter::Absolute),
            "git_root" => Some(Filter::GitRoot),
            "upwards" => Some(Filter::Upwards),
            "writable" => Some(Filter::Writable),
            "digest" => Some(Filter::Digest),
            "short" => Some(Filter::Short),
            _ => None,
        }
    }

    /// A relative path starts from `folder`.
    pub fn apply(self, value: &str, folder: &Path) -> Option<String> {
        let absolute = || fs::canonicalize(folder.join(value)).unwrap_or_else(|_| folder.join(value));
        let text = |path: &Path| path.display().to_string();
        Some(match self {
            Filter::Json => json(value),
            Filter::Absolute => text(&absolute()),
            Filter::GitRoot => {
                let path = absolute();
                text(path.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&path))
            }
            Filter::Upwards => {
                absolute().ancestors().map(|above| json(&text(above))).collect::<Vec<_>>().join(",")
            }
            Filter::Writable => {
                let path = absolute();
                (path.is_dir() && access(&path, Access::WRITE_OK).is_ok()).then(|| text(&path))?
            }
            Filter::Digest => blake3::hash(value.as_bytes()).to_hex()[..12].to_owned(),
            Filter::Short => value.split('-').next()?.to_owned(),
        })
    }
}

fn json(text: &str) -> String {
    // TOML alone forbids a raw DEL.
    Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
