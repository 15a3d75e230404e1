//! Choosing an agent's model, and asking the agent which there are.

use std::ffi::OsString;
use std::io;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::Contract;
use crate::options::{Wanted, words};
use crate::selector::Selector;
use crate::values::optional_regex;

/// The `[model]` table of a contract.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Model {
    arguments: Vec<String>,
    /// The options with which the person may have chosen one.
    named_by: Vec<Wanted>,
    list: Option<List>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct List {
    arguments: Vec<String>,
    /// Selects the names, if the output is JSON.
    select: Option<Selector>,
    /// Each match is a name: its groups, joined by `/`.
    #[serde(default, deserialize_with = "optional_regex")]
    pattern: Option<Regex>,
}

impl Contract {
    pub fn takes_model(&self, model: &str) -> bool {
        self.with_model(vec![self.program().into()], model).is_some()
    }

    /// `command` made to use `model`, unless it names one already. None if the agent has no option
    /// for it, or if `model` looks like an option itself.
    pub fn with_model(&self, mut command: Vec<OsString>, model: &str) -> Option<Vec<OsString>> {
        let table = self.model.as_ref()?;
        let begin = self.recognise.arguments_begin(&command)?;
        let theirs = words(&command[begin..]);
        if table.named_by.iter().all(|option| option.find(&theirs).is_empty()) {
            command.splice(begin..begin, self.arguments_for(&table.arguments, "model", model)?);
        }
        Some(command)
    }

    /// None if the agent cannot tell. This runs the agent, and may take seconds.
    pub fn list_models(&self, environment: &[(OsString, OsString)]) -> io::Result<Option<Vec<String>>> {
        let Some(list) = self.model.as_ref().and_then(|model| model.list.as_ref()) else { return Ok(None) };
        let printed = self.ask(&list.arguments, environment)?;
        let mut names = Vec::new();
        if let Some(select) = &list.select {
            let json: Value = serde_json::from_str(&printed.output)?;
            names.extend(select.all(&json).into_iter().filter_map(Value::as_str).map(str::to_owned));
        }
        if let Some(pattern) = &list.pattern {
            names.extend(pattern.captures_iter(&printed.all()).map(|found| {
                found.iter().skip(1).flatten().map(|group| group.as_str()).collect::<Vec<_>>().join("/")
            }));
        }
        Ok(Some(names))
    }
}
