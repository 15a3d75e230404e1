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
    /// What is put before the `@`.
    #[serde(default)]
    before: String,
    /// What is put after it.
    #[serde(default)]
    after: String,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Which {
    All,
    /// Only a mention that begins a word and names something that exists.
    Paths,
}

impl Mentions {
    pub fn escape(&self, text: &str, names_a_path: impl Fn(&str) -> bool) -> String {
        let mut escaped = String::with_capacity(text.len());
        for (at, letter) in text.char_indices() {
            if letter == '@' && self.is_live(&text[..at], &text[at + 1..], &names_a_path) {
                escaped.extend([&self.before, "@", &self.after]);
            } else {
                escaped.push(letter);
            }
        }
        escaped
    }

    fn is_live(&self, before: &str, after: &str, names_a_path: impl Fn(&str) -> bool) -> bool {
        if !self.before.is_empty() && before.ends_with(&self.before) {
            return false;
        }
        let begins_word = !before.ends_with(|letter: char| letter.is_ascii_alphanumeric());
        self.escape == Which::All || (begins_word && names_a_path(after))
    }
}

/// Agents differ in where they end a mention, so every break in the word is tried.
pub(crate) fn names_a_path(after: &str, folder: &Path) -> bool {
    let after = &after[..after.floor_char_boundary(PATH_BYTES)];
    let bare = after.split(char::is_whitespace).next().unwrap_or_default();
    let word = after.strip_prefix('"').and_then(|quoted| quoted.split('"').next()).unwrap_or(bare);
    let exists = |name: &str| match (name.strip_prefix('~'), env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest.trim_start_matches('/')).exists(),
        _ => !name.is_empty() && folder.join(name).exists(),
    };
    let is_break = |letter: char| !letter.is_ascii_alphanumeric() && !"/_".contains(letter);
    let beginnings = word.match_indices(is_break).map(|(at, _)| word.split_at(at));
    // `@docs-team` does not name `docs`, nor `@./missing` the folder `.`.
    let can_end = |(name, rest): &(&str, &str)| {
        !rest.contains(char::is_alphanumeric)
            || (name.contains(char::is_alphanumeric) && !rest.starts_with('-'))
    };
    exists(word) || beginnings.filter(can_end).any(|(name, _)| exists(name))
}
