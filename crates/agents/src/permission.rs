//! Keeps a restart from giving an agent back the permission that the person has since taken away.

use std::collections::BTreeMap;
use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::Contract;
use crate::options::{Wanted, is_one_of, words};

/// The `[permission]` table of a contract.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PermissionOptions {
    /// The options that say what the agent may do unasked, with a value and without.
    options: Vec<Wanted>,
    flags: Vec<String>,
    /// Without those, a resumed conversation has the permission that it stopped with.
    resumes_its_own: bool,
    /// The arguments that take their place in each mode. A mode with none leaves the command as it is.
    modes: BTreeMap<String, Vec<String>>,
    /// The arguments that take their place if the mode is not known.
    strictest: Vec<String>,
}

/// What a `[[screen.mode]]` rule saw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode {
    pub name: String,
    /// What its group `value` matched.
    pub value: Option<String>,
}

/// What is known of the permission that an agent had when it stopped.
#[derive(Clone, Copy, Debug)]
pub enum Permission<'a> {
    /// It was watched to the end, and showed no mode.
    AsStarted,
    Seen(&'a Mode),
    Unknown,
}

impl Contract {
    /// `command` is a [restart's](Self::restart_command), in which each option is a word of its own.
    pub fn with_permission(
        &self,
        command: Vec<OsString>,
        permission: Permission<'_>,
        is_resumed: bool,
    ) -> Vec<OsString> {
        let Some(begin) = self.recognise.arguments_begin(&command) else { return command };
        let (program, theirs) = command.split_at(begin);
        let table = &self.permission;
        let others = table.without_options(theirs);
        let in_mode = |mode: &Mode| {
            let value = mode.value.as_deref().map_or(mode.name.clone(), |value| as_given(value, theirs));
            self.arguments_for(table.modes.get(&mode.name)?, "value", &value)
        };
        let seen = match permission {
            _ if is_resumed && table.resumes_its_own => return [program, &others].concat(),
            Permission::AsStarted => return command,
            Permission::Seen(mode) => in_mode(mode),
            Permission::Unknown => None,
        };
        let ours = match seen {
            Some(ours) if ours.is_empty() => return command,
            Some(ours) => ours,
            // The command says nothing of permission, so the agent's own settings decide, as at any start.
            None if others == theirs => return command,
            None => table.strictest.iter().map(OsString::from).collect(),
        };
        [program, &ours, &others].concat()
    }
}

impl PermissionOptions {
    fn without_options(&self, arguments: &[OsString]) -> Vec<OsString> {
        let texts = words(arguments);
        let given: Vec<_> = self.options.iter().flat_map(|wanted| wanted.find(&texts)).collect();
        let is_other = |&at: &usize| {
            !is_one_of(&self.flags, &texts[at]) && !given.iter().any(|it| it.words.contains(&at))
        };
        (0..arguments.len()).filter(is_other).map(|at| arguments[at].clone()).collect()
    }
}

/// A screen may show a name with capitals that it does not have.
fn as_given(shown: &str, arguments: &[OsString]) -> String {
    let lower = shown.to_lowercase();
    let arguments = words(arguments);
    let mut values = arguments.iter().filter_map(|word| word.rsplit('=').next());
    values.find(|value| value.to_lowercase() == lower).map_or(lower.clone(), str::to_owned)
}
