//! JSONPath as contracts write it: selectors, and conditions on a record.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use serde_json_path::JsonPath;

/// Twice what any contract needs. The parser recurses, and its time multiplies with each level.
const DEEPEST: usize = 6;

static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)'([^'\\]|\\.)*'|"([^"\\]|\\.)*""#).expect("the pattern is a constant")
});

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Selector(JsonPath);

/// A filter expression, in which `@` is the record.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Condition(Selector);

impl Selector {
    pub fn all<'a>(&self, document: &'a Value) -> Vec<&'a Value> {
        self.0.query(document).all()
    }

    /// The names under which the selected values stand in their objects.
    pub fn names(&self, document: &Value) -> Vec<String> {
        let found = self.0.query_located(document);
        found.locations().filter_map(|path| Some(path.last()?.as_name()?.to_owned())).collect()
    }
}

impl Condition {
    pub fn holds(&self, record: &Value) -> bool {
        // A filter tests the children of a value, never the value itself.
        !self.0.all(&Value::Array(vec![record.clone()])).is_empty()
    }
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(path: String) -> Result<Selector, String> {
        if depth(&path) > DEEPEST {
            return Err(format!("this JSONPath has brackets more than {DEEPEST} deep"));
        }
        JsonPath::parse(&path).map(Selector).map_err(|error| format!("not valid JSONPath: {error}"))
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(expression: String) -> Result<Condition, String> {
        format!("$[?{}]", expression.trim()).try_into().map(Condition)
    }
}

fn depth(path: &str) -> usize {
    let step = |depth: &mut usize, character| {
        match character {
            '[' | '(' => *depth += 1,
            ']' | ')' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    };
    QUOTED.split(path).flat_map(str::chars).scan(0, step).max().unwrap_or(0)
}
