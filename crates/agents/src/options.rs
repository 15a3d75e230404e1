//! Finds an option among an agent's arguments, however the person spelled it.

use std::ffi::OsString;
use std::ops::Range;

use serde::Deserialize;

/// An option that takes a value.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wanted {
    #[serde(rename = "option")]
    pub spellings: Vec<String>,
    /// Narrows it to `OPTION key=value`, where the value is TOML or else plain text.
    pub key: Option<String>,
}

pub(crate) struct Given {
    pub words: Range<usize>,
    pub value: String,
}

/// A word that is not UTF-8 is no option and no agent's name, so its exact bytes do not matter.
pub(crate) fn words(command: &[OsString]) -> Vec<String> {
    command.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

/// Whether `word` is one of `options`, alone or with `=value`.
pub(crate) fn is_one_of(options: &[String], word: &str) -> bool {
    options.iter().any(|option| word.split('=').next() == Some(option))
}

/// The arguments before `--`, after which nothing is an option.
pub(crate) fn before_operands(arguments: &[String]) -> &[String] {
    arguments.split(|word| word == "--").next().unwrap_or_default()
}

impl Wanted {
    pub fn find(&self, arguments: &[String]) -> Vec<Given> {
        let arguments = before_operands(arguments);
        let given_at = |at: usize, spelling: &String| {
            let (length, value) = match arguments[at].strip_prefix(spelling.as_str())? {
                "" => (2, arguments.get(at + 1)?.as_str()),
                joined if joined.starts_with('=') => (1, &joined[1..]),
                joined if !spelling.starts_with("--") => (1, joined),
                _ => return None,
            };
            Some(Given { words: at..at + length, value: self.narrow(value)? })
        };
        (0..arguments.len())
            .filter_map(|at| self.spellings.iter().find_map(|spelling| given_at(at, spelling)))
            .collect()
    }

    /// The words after each use of an option that takes all of them up to the next option.
    pub fn find_lists(&self, arguments: &[String]) -> Vec<String> {
        let list = |given: Given| {
            let more = arguments[given.words.end..].iter().take_while(|word| !word.starts_with('-'));
            std::iter::once(given.value).chain(more.cloned())
        };
        self.find(arguments).into_iter().flat_map(list).collect()
    }

    fn narrow(&self, value: &str) -> Option<String> {
        let Some(wanted) = &self.key else { return Some(value.to_owned()) };
        let (_, value) = value.split_once('=').filter(|(key, _)| key.trim() == wanted)?;
        let quoted = toml::de::ValueDeserializer::parse(value.trim()).and_then(String::deserialize);
        Some(quoted.unwrap_or_else(|_| value.to_owned()))
    }
}
