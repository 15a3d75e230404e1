//! Where a named value may come from: a template, the agent's command line or one of its settings files.

use serde::Deserialize;

use super::blank;
use crate::options::Wanted;
use crate::selector::Selector;

#[derive(Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Source {
    pub origin: Origin,
    /// A template that must have a value.
    pub when: String,
    /// A template that must have none.
    pub unless: Option<String>,
    /// A template for how the result must begin.
    pub begins: String,
}

#[derive(Debug)]
pub(super) enum Origin {
    Text(String),
    Option { wanted: Wanted, take: bool },
    File { file: String, select: String },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a string or a table")]
struct Table {
    text: Option<String>,
    option: Option<Vec<String>>,
    key: Option<String>,
    take: bool,
    file: Option<String>,
    select: Option<String>,
    when: String,
    unless: Option<String>,
    begins: String,
}

impl TryFrom<toml::Value> for Source {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Source, String> {
        let Table { text, option, key, take, file, select, when, unless, begins } = match value {
            toml::Value::String(text) => Table { text: Some(text), ..Table::default() },
            table => Table::deserialize(table).map_err(|error| error.message().to_owned())?,
        };
        let origin = match (text, option, file, select) {
            (Some(text), None, None, None) => Origin::Text(text),
            (None, Some(spellings), None, None) => Origin::Option { wanted: Wanted { spellings, key }, take },
            (None, None, Some(file), Some(select)) => {
                Selector::try_from(blank(&select))?;
                Origin::File { file, select }
            }
            _ => return Err("a source needs one of `text`, `option`, or `file` with `select`".to_owned()),
        };
        Ok(Source { origin, when, unless, begins })
    }
}
