//! What a message says of the immutable copy that it hands over.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub const ARTIFACT_LIMIT: u64 = 25 << 20;
/// In bytes. Of a long name the end is kept, since its extension tells an agent what the file is.
const NAME_LIMIT: usize = 120;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Artifact {
    /// A file's name, without its folder.
    pub name: String,
    /// In bytes.
    pub size: u32,
    pub form: Form,
    /// The changed files that a diff does not hold, each with the reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub left_out: Vec<String>,
    /// A hash of its bytes, which tells a repeated send from another one, and a damaged copy from a good one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub digest: Option<String>,
}

/// Judged by its bytes, never by its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Form {
    Text,
    Diff,
    /// An image in a format that holds only pixels, and so no script.
    Image {
        media_type: String,
    },
    Binary,
}

impl Artifact {
    pub fn digest_of(bytes: &[u8]) -> String {
        blake3::hash(bytes).to_hex()[..32].to_owned()
    }

    pub fn describes(&self, bytes: &[u8]) -> bool {
        self.size as usize == bytes.len()
            && self.digest.as_ref().is_none_or(|it| *it == Self::digest_of(bytes))
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let noun = match self.form {
            Form::Text => "text file",
            Form::Diff => "diff",
            Form::Image { .. } => "image",
            Form::Binary => "binary file",
        };
        write!(formatter, "the {noun} {} ({} bytes)", self.name, self.size)?;
        if !self.left_out.is_empty() {
            write!(formatter, ", without {}", self.left_out.join(", "))?;
        }
        Ok(())
    }
}

/// The name of a copy goes into prompts and shells, so it needs no quoting and leads nowhere else.
pub fn safe_file_name(name: &str) -> String {
    let plain = name.replace(|it: char| !it.is_alphanumeric() && !"._-".contains(it), "-");
    let end = plain[plain.ceil_char_boundary(plain.len().saturating_sub(NAME_LIMIT))..]
        .trim_start_matches(['.', '-']);
    if end.is_empty() { "file" } else { end }.to_owned()
}

#[cfg(test)]
mod tests {
    use super::safe_file_name;

    #[test]
    fn a_name_keeps_its_words_and_its_extension_and_nothing_else() {
        assert_eq!(safe_file_name("画面 2026 `id`.png"), "画面-2026--id-.png");
        assert_eq!(safe_file_name("../../.ssh/config"), "ssh-config");
        assert_eq!(safe_file_name(".."), "file");
        assert!(safe_file_name(&format!("{}.png", "界".repeat(200))).len() <= super::NAME_LIMIT);
    }
}
