//! Picks what was said and done out of an agent's JSON records.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::selector::{Condition, Selector};

/// Some agents record arguments as a string of JSON, which may hold another. Each is as deep as
/// JSON may be, so without a limit a tool call could exhaust the stack.
const STRINGS_WITHIN_STRINGS: u8 = 3;

/// Proof that a text reached the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub role: Role,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Text that entered the conversation as the user's.
    Prompt,
    /// A tool's output, as the model gets it.
    ToolResult,
}

/// One part of a conversation, as a peer reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Utterance {
    pub role: Voice,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Voice {
    Prompt,
    /// What the model said, and none of its reasoning.
    Assistant,
    /// A tool's name, then its arguments as `name: value` lines.
    ToolCall,
    ToolResult,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    role: Voice,
    when: Condition,
    /// The strings that these select are the entry's lines.
    text: Vec<Selector>,
}

impl Utterance {
    /// What the model wrote itself proves nothing.
    pub(super) fn into_proof(self) -> Option<Entry> {
        let role = match self.role {
            Voice::Prompt => Role::Prompt,
            Voice::ToolResult => Role::ToolResult,
            Voice::Assistant | Voice::ToolCall => return None,
        };
        Some(Entry { role, text: self.text })
    }
}

impl Rule {
    pub fn read(&self, record: &Value) -> Option<Utterance> {
        let line = |value: &Value| match self.role {
            Voice::ToolCall => Some(spell_out(value, STRINGS_WITHIN_STRINGS)),
            _ => value.as_str().map(str::to_owned),
        };
        let text = selected_text(&self.text, record, line)?;
        self.when.holds(record).then_some(Utterance { role: self.role, text })
    }
}

/// What the selectors find in a record, a line for each. None if they find no text.
pub(super) fn selected_text(
    selectors: &[Selector],
    record: &Value,
    line: impl Fn(&Value) -> Option<String>,
) -> Option<String> {
    let selected = selectors.iter().flat_map(|selector| selector.all(record));
    let lines: Vec<_> = selected.filter_map(line).filter(|line| !line.is_empty()).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// With no JSON escapes, which would hide a secret from whoever masks it.
fn spell_out(value: &Value, unwrappings: u8) -> String {
    let lines = |lines: Vec<String>| lines.join("\n");
    let within = |value| spell_out(value, unwrappings);
    match value {
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ Value::Object(_)) if unwrappings > 0 => spell_out(&inner, unwrappings - 1),
            _ => text.clone(),
        },
        Value::Array(items) => lines(items.iter().map(within).collect()),
        Value::Object(fields) => {
            lines(fields.iter().map(|(name, it)| format!("{name}: {}", within(it))).collect())
        }
        other => other.to_string(),
    }
}
