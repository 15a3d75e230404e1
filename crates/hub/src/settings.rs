//! The settings: one TOML file that both `tieline config` and the person's editor may change.

use std::collections::BTreeMap;
use std::io::Write;
use std::num::NonZeroU32;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tieline_core::{Code, Refusal};
use toml_edit::{DocumentMut, Item, Value};

use crate::api::Setting;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub links: Links,
    pub loop_guard: LoopGuard,
    pub layout: Layout,
    /// Never shown, since a profile's environment may hold keys.
    #[serde(skip_serializing)]
    pub profiles: BTreeMap<String, Profile>,
}

/// A command that the page offers for a new terminal.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub command: String,
    #[serde(default)]
    pub arguments: Vec<String>,
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
    /// Its kind, where the command does not show it.
    pub agent: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    pub auto: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Links {
    pub auto_approve: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LoopGuard {
    pub messages: NonZeroU32,
    pub minutes: NonZeroU32,
}

impl Default for Layout {
    fn default() -> Self {
        Self { auto: true }
    }
}

impl Default for Links {
    fn default() -> Self {
        Self { auto_approve: true }
    }
}

impl Default for LoopGuard {
    fn default() -> Self {
        Self {
            messages: const { NonZeroU32::new(30).unwrap() },
            minutes: const { NonZeroU32::new(10).unwrap() },
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Mistake {
    line: usize,
    cause: String,
}

impl Mistake {
    fn new(text: &str, span: Option<std::ops::Range<usize>>, cause: &str) -> Self {
        let before = &text.as_bytes()[..span.map_or(0, |span| span.start.min(text.len()))];
        Self {
            line: 1 + before.iter().filter(|&&byte| byte == b'\n').count(),
            cause: cause.trim().to_owned(),
        }
    }
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        toml_edit::de::from_str(text).map_err(|error| Mistake::new(text, error.span(), error.message()))
    }

    /// As TOML, without the profiles.
    pub fn shown(&self) -> String {
        toml_edit::ser::to_string(self).expect("settings are plain data")
    }

    pub fn list(&self) -> Vec<Setting> {
        let tables = serde_json::to_value(self).expect("settings are plain data");
        let mut list = Vec::new();
        for (table, values) in tables.as_object().into_iter().flatten() {
            for (name, value) in values.as_object().into_iter().flatten() {
                list.push(Setting { key: format!("{table}.{name}"), value: value.clone() });
            }
        }
        list
    }

    pub fn get(&self, key: &str) -> Result<Setting, Refusal> {
        let list = self.list();
        list.iter().find(|setting| setting.key == key).cloned().ok_or_else(|| {
            let keys: Vec<&str> = list.iter().map(|setting| setting.key.as_str()).collect();
            let next = format!("Use one of: {}.", keys.join(", "));
            Refusal::new(Code::BadSetting, format!("There is no setting `{key}`."), next)
        })
    }
}

/// A missing file is an empty one.
pub fn read(path: &Path) -> io::Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        text => text,
    }
}

/// Changes one value in the file, and nothing else.
pub fn set(path: &Path, key: &str, value: &str) -> Result<(), Refusal> {
    let failed = |error: io::Error| {
        Refusal::new(
            Code::Io,
            format!("{} cannot be changed: {error}.", path.display()),
            "Mend that and try again.",
        )
    };
    let mistaken = |mistake: Mistake| {
        Refusal::new(Code::BadSetting, format!("{}, {mistake}.", path.display()), "Mend that line first.")
    };
    let value = checked(key, value)?;
    let text = edited(&read(path).map_err(failed)?, key, value).map_err(mistaken)?;
    replace(path, &text).map_err(failed)
}

fn checked(key: &str, typed: &str) -> Result<Value, Refusal> {
    let default = Settings::default().get(key)?.value;
    let value = match typed.trim().to_lowercase().as_str() {
        "on" | "yes" | "true" => Value::from(true),
        "off" | "no" | "false" => Value::from(false),
        _ => typed.trim().parse().unwrap_or_else(|_| Value::from(typed)),
    };
    match Settings::parse(&format!("{key} = {value}")) {
        Ok(_) => Ok(value),
        Err(Mistake { cause, .. }) => Err(Refusal::new(
            Code::BadSetting,
            format!("`{key}`: {cause}."),
            format!("Its default is {default}."),
        )),
    }
}

fn edited(text: &str, key: &str, mut value: Value) -> Result<String, Mistake> {
    let mut document: DocumentMut = text
        .parse()
        .map_err(|error: toml_edit::TomlError| Mistake::new(text, error.span(), error.message()))?;
    let (table, name) = key.split_once('.').expect("every key is in a table");
    // Comments after the last entry would otherwise end up below a table that is added here.
    if !document.contains_key(table) {
        let gap = if text.is_empty() { "" } else { "\n\n" };
        document =
            format!("{}{gap}[{table}]\n", text.trim_end()).parse().expect("a new table after valid TOML");
    }
    if let Some(table) = document[table].as_table_like_mut() {
        let item = table.entry(name).or_insert(Item::None);
        if let Some(old) = item.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *item = Item::Value(value);
    }
    let text = document.to_string();
    Settings::parse(&text).map(|_| text)
}

/// In one step, and through a link, as into a folder of dotfiles.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().expect("a file is in a folder");
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(io::Error::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_every_comment_in_its_place() {
        let text = "# mine\n[links] # policy\n# why\nauto_approve = true # for now\n\n# the end\n";
        let changed = edited(text, "links.auto_approve", false.into()).unwrap();
        assert_eq!(changed, text.replace("true", "false"));
        let grown = edited(&changed, "loop_guard.minutes", 5.into()).unwrap();
        assert_eq!(grown, changed + "\n[loop_guard]\nminutes = 5\n");
    }

    #[test]
    fn every_way_of_writing_a_table_can_be_edited() {
        for text in ["links.auto_approve = true", "links = { auto_approve = true }", "[links]"] {
            let changed = edited(text, "links.auto_approve", false.into()).unwrap();
            assert!(!Settings::parse(&changed).unwrap().links.auto_approve, "{changed}");
        }
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        let text = "\u{feff}[links]\r\nauto_approve = false\r\n";
        assert!(!Settings::parse(text).unwrap().links.auto_approve);
        let changed = Settings::parse(&edited(text, "loop_guard.messages", 7.into()).unwrap()).unwrap();
        assert_eq!((changed.links.auto_approve, changed.loop_guard.messages.get()), (false, 7));
    }

    #[test]
    fn a_mistake_names_its_line() {
        for wrong in ["auto_aprove = true", "auto_approve = \"no\"", "auto_approve = flase", "[loop_guard"] {
            assert_eq!(
                Settings::parse(&format!("# mine\n[links]\n{wrong}\n")).unwrap_err().line,
                3,
                "{wrong}"
            );
        }
    }

    #[test]
    fn a_value_of_the_wrong_kind_is_refused() {
        assert_eq!(checked("links.auto_approve", "Off").unwrap().as_bool(), Some(false));
        for (key, value) in
            [("links.auto_approve", "7"), ("loop_guard.minutes", "0"), ("loop_guard.minutes", "ten")]
        {
            assert_eq!(checked(key, value).unwrap_err().code, Code::BadSetting);
        }
    }
}
