//! Keeps an agent from reading an `@word` in pasted text as a file to attach.

use std::env;
use std::path::Path;

use serde::Deserialize;

/// No path is longer, so no more of the text is tried as one.
const PATH_BYTES: usize = 1024;
/// How many names are looked up for one text. After that, any word is taken for a path.
const MOST_LOOKUPS: usize = 4096;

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
    pub fn is_by_path(&self) -> bool {
        self.escape == Which::Paths
    }

    pub fn escape(&self, text: &str, mut names_a_path: impl FnMut(&str) -> bool) -> String {
        let mut escaped = String::with_capacity(text.len());
        for (at, letter) in text.char_indices() {
            if letter == '@' && self.is_live(&text[..at], &text[at + 1..], &mut names_a_path) {
                escaped.extend([&self.before, "@", &self.after]);
            } else {
                escaped.push(letter);
            }
        }
        escaped
    }

    fn is_live(&self, before: &str, after: &str, names_a_path: impl FnOnce(&str) -> bool) -> bool {
        let is_escaped = before.ends_with(&self.before) && after.starts_with(&self.after);
        if is_escaped {
            return false;
        }
        let begins_word = !before.ends_with(|letter: char| letter.is_ascii_alphanumeric());
        self.escape == Which::All || (begins_word && names_a_path(after))
    }
}

pub(crate) struct PathFinder<'a> {
    folder: &'a Path,
    lookups_left: usize,
}

impl<'a> PathFinder<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, lookups_left: MOST_LOOKUPS }
    }

    /// Agents differ in where they end a mention, so every break in the word is tried.
    pub fn may_be_named_by(&mut self, after: &str) -> bool {
        if self.lookups_left == 0 {
            return true;
        }
        let after = &after[..after.floor_char_boundary(PATH_BYTES)];
        let bare = after.split(char::is_whitespace).next().unwrap_or_default();
        let word = after.strip_prefix('"').and_then(|quoted| quoted.split('"').next()).unwrap_or(bare);
        let is_break = |letter: char| !letter.is_ascii_alphanumeric() && !"/_".contains(letter);
        let beginnings = word.match_indices(is_break).map(|(at, _)| word.split_at(at));
        // `@docs-team` does not name `docs`, nor `@./missing` the folder `.`.
        let can_end = |(name, rest): &(&str, &str)| {
            !rest.contains(char::is_alphanumeric)
                || (name.contains(char::is_alphanumeric) && !rest.starts_with('-'))
        };
        self.may_exist(word) || beginnings.filter(can_end).any(|(name, _)| self.may_exist(name))
    }

    fn may_exist(&mut self, name: &str) -> bool {
        let Some(left) = self.lookups_left.checked_sub(1) else { return true };
        self.lookups_left = left;
        match (name.strip_prefix('~'), env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest.trim_start_matches('/')).exists(),
            _ => !name.is_empty() && self.folder.join(name).exists(),
        }
    }
}
