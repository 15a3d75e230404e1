//! What a message says of the immutable copy that it hands over.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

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
    /// A hash of its bytes, which tells a repeated send from another one.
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
    /// Of a type that holds only pixels.
    Image {
        media_type: String,
    },
    Binary,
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
