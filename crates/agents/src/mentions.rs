//! Keeps an agent from reading an `@word` in pasted text as a file to attach.

use std::env;
use std::path::Path;

use serde::Deserialize;

/// No path is longer, so no more of the text is tried as one.
const PATH_BYTES: usize = 1024;

/// The `[mentions]` table of a contract.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mentions {
    escape: Which,
    /// What goes before the `@`.
    with: String,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Which {
    All,
    /// Only a mention that begins a word and names something that exists.
    Paths,
}

impl Mentions {
    pub fn escape(&self, text: &str, folder: &Path) -> String {
        let mut escaped = String::with_capacity(text.len());
        for (at, letter) in text.char_indices() {
            if letter == '@' && self.is_live(&text[..at], &text[at + 1..], folder) {
                escaped.push_str(&self.with);
            }
            escaped.push(letter);
        }
        escaped
    }

    fn is_live(&self, before: &str, after: &str, folder: &Path) -> bool {
        let begins_word = || !before.ends_with(|letter: char| letter.is_ascii_alphanumeric());
        !before.ends_with(&self.with)
            && (self.escape == Which::All || (begins_word() && names_a_path(after, folder)))
    }
}

/// Agents differ in where they end a mention, so every break in the word is tried.
fn names_a_path(after: &str, folder: &Path) -> bool {
    let after = &after[..after.floor_char_boundary(PATH_BYTES)];
    let word = match after.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => after.split(char::is_whitespace).next(),
    };
    let word = word.unwrap_or_default();
    let breaks = word.match_indices(|letter: char| !letter.is_ascii_alphanumeric() && letter != '/');
    let exists = |name: &str| match (name.strip_prefix('~'), env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest.trim_start_matches('/')).exists(),
        _ => !name.is_empty() && folder.join(name).exists(),
    };
    exists(word)
        || breaks.map(|(at, _)| &word[..at]).any(|name| name.ends_with(char::is_alphanumeric) && exists(name))
}
