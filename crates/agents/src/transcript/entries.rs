//! Picks what was said and done out of an agent's JSON records.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json_path::JsonPath;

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
pub struct Passage {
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
    text: Vec<JsonPath>,
}

/// A JSONPath filter expression, in which `@` is the record.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Condition(JsonPath);

impl Passage {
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
    pub fn read(&self, record: &Value) -> Option<Passage> {
        let line = |value: &Value| match self.role {
            Voice::ToolCall => Some(spell_out(value)),
            _ => value.as_str().map(str::to_owned),
        };
        let selected = self.text.iter().flat_map(|path| path.query(record));
        let lines: Vec<_> = selected.filter_map(line).filter(|line| !line.is_empty()).collect();
        (!lines.is_empty() && self.when.holds(record))
            .then(|| Passage { role: self.role, text: lines.join("\n") })
    }
}

/// With no JSON escapes, which would hide a secret from whoever masks it.
fn spell_out(value: &Value) -> String {
    let lines = |lines: Vec<String>| lines.join("\n");
    match value {
        // Some agents record arguments as a string of JSON.
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ Value::Object(_)) => spell_out(&inner),
            _ => text.clone(),
        },
        Value::Array(items) => lines(items.iter().map(spell_out).collect()),
        Value::Object(fields) => {
            lines(fields.iter().map(|(name, it)| format!("{name}: {}", spell_out(it))).collect())
        }
        other => other.to_string(),
    }
}

impl Condition {
    /// The whole path of which `expression` is the filter.
    pub fn path(expression: &str) -> String {
        format!("$[?{}]", expression.trim())
    }

    pub fn holds(&self, record: &Value) -> bool {
        // A filter tests the children of a value, never the value itself.
        !self.0.query(&Value::Array(vec![record.clone()])).is_empty()
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(expression: String) -> Result<Condition, String> {
        let path = JsonPath::parse(&Condition::path(&expression));
        path.map(Condition).map_err(|error| format!("not a valid JSONPath filter: {error}"))
    }
}
