//! Picks prompts and tool results out of an agent's JSON records.

use serde::Deserialize;
use serde_json::Value;
use serde_json_path::JsonPath;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub role: Role,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Text that entered the conversation as the user's.
    Prompt,
    /// A tool's output, as the model gets it.
    ToolResult,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    role: Role,
    when: Condition,
    /// The strings that these select are the entry's lines.
    text: Vec<JsonPath>,
}

/// A JSONPath filter expression, in which `@` is the record.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Condition(JsonPath);

impl Rule {
    pub fn read(&self, record: &Value) -> Option<Entry> {
        let lines: Vec<_> =
            self.text.iter().flat_map(|path| path.query(record)).filter_map(Value::as_str).collect();
        (!lines.is_empty() && self.when.holds(record))
            .then(|| Entry { role: self.role, text: lines.join("\n") })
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
