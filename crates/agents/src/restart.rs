//! Turns the command that started an agent into one that starts it again, and gives it no prompt.

use std::ffi::OsString;

use serde::Deserialize;

use crate::Contract;
use crate::options::{before_operands, words};
use crate::relocation::Moved;

/// The `[resume]` table of a contract. An option that it does not list is taken to have no value,
/// so a word that might be a prompt is never kept.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Resume {
    arguments: Vec<String>,
    /// Options with which the rules of `screen.resuming` apply.
    pub asked_by: Vec<String>,
    /// Options that give a prompt or choose a conversation, or whose work is done once.
    drop: Vec<String>,
    /// Options that take the next word.
    valued: Vec<String>,
    /// Options that take the next word, unless it is an option.
    optional: Vec<String>,
    /// Options that take all words up to the next option.
    lists: Vec<String>,
    /// Options such as `-nc` that would pass for several letters in one word.
    whole: Vec<String>,
    /// The agent's operands are no prompt.
    keep_operands: bool,
    pub moved: Option<Moved>,
}

#[derive(Default)]
struct Kept {
    complete: Vec<OsString>,
    /// These go last: one that wants a value after all must not swallow a word of ours.
    bare: Vec<OsString>,
}

impl Contract {
    pub fn can_resume(&self) -> bool {
        self.resume.is_some()
    }

    /// `command` with the same options and no prompt, made to resume `conversation` or else to start
    /// afresh. None if the contract does not say how, or if the agent's arguments cannot be told apart.
    pub fn restart_command(&self, command: &[OsString], conversation: Option<&str>) -> Option<Vec<OsString>> {
        let ours = match conversation {
            Some(id) => self.arguments_for(&self.resume.as_ref()?.arguments, "conversation", id)?,
            None => Vec::new(),
        };
        self.restart_with(command, ours)
    }

    pub(crate) fn restart_with(&self, command: &[OsString], ours: Vec<OsString>) -> Option<Vec<OsString>> {
        let resume = self.resume.as_ref()?;
        let (program, theirs) = command.split_at(self.recognise.arguments_begin(command)?);
        if self.launch.is_exception(&words(theirs)) {
            return None;
        }
        let Kept { complete, bare } = resume.sift(theirs);
        Some([program.to_vec(), complete, ours, bare].concat())
    }
}

impl Resume {
    fn sift(&self, arguments: &[OsString]) -> Kept {
        let texts = words(arguments);
        let texts = before_operands(&texts);
        let mut kept = Kept::default();
        let mut at = 0;
        while let Some(word) = texts.get(at) {
            let Some(Spelled { letters_before, name, has_value }) = self.spelled(word) else {
                kept.complete.extend(self.keep_operands.then(|| arguments[at].clone()));
                at += 1;
                continue;
            };
            let values = if has_value { 0 } else { self.values_taken(&name, &texts[at + 1..]) };
            kept.bare.extend(letters_before.into_iter().filter(|it| !self.drop.contains(it)).map(Into::into));
            if !self.drop.contains(&name) {
                let list = if has_value || values > 0 { &mut kept.complete } else { &mut kept.bare };
                list.push(name_onwards(&arguments[at], &name));
                list.extend_from_slice(&arguments[at + 1..][..values]);
            }
            at += 1 + values;
        }
        kept
    }

    /// None for an operand, even one that begins with a dash as a list does.
    fn spelled(&self, word: &str) -> Option<Spelled> {
        let (head, has_value) = word.split_once('=').map_or((word, false), |(head, _)| (head, true));
        let is_name =
            |text: &str| text.starts_with(char::is_alphanumeric) && !text.contains(char::is_whitespace);
        let is_listed = |name: &str| self.whole.iter().any(|it| it == name) || self.takes_values(name);
        if head.strip_prefix("--").is_some_and(is_name) || is_listed(head) {
            return Some(Spelled { letters_before: Vec::new(), name: head.to_owned(), has_value });
        }
        let mut letters = word.strip_prefix('-')?.chars();
        let mut letters_before = Vec::new();
        loop {
            let name = format!("-{}", letters.next().filter(char::is_ascii_alphabetic)?);
            let rest = letters.as_str();
            if rest.is_empty() || rest.starts_with('=') || self.takes_values(&name) {
                return Some(Spelled { letters_before, name, has_value: !rest.is_empty() });
            }
            letters_before.push(name);
        }
    }

    fn takes_values(&self, name: &str) -> bool {
        self.valued.iter().chain(&self.optional).chain(&self.lists).any(|it| it == name)
    }

    fn values_taken(&self, name: &String, following: &[String]) -> usize {
        let plain = following.iter().take_while(|word| !word.starts_with('-')).count();
        if self.valued.contains(name) {
            following.len().min(1)
        } else if self.optional.contains(name) {
            plain.min(1)
        } else if self.lists.contains(name) {
            plain
        } else {
            0
        }
    }
}

/// One word that holds an option: `--model`, `--model=big`, or `-ymbig` with `-y` before `-m`.
struct Spelled {
    letters_before: Vec<String>,
    name: String,
    has_value: bool,
}

/// `-ymbig` as `-mbig`.
fn name_onwards(word: &OsString, name: &str) -> OsString {
    let text = word.to_string_lossy();
    match text.split_once(&name[1..]) {
        Some((_, value)) if !text.starts_with(name) => format!("{name}{value}").into(),
        _ => word.clone(),
    }
}
