//! The settings: one TOML file that both `tieline config` and the person's editor may change.

mod editing;
mod notify;
mod phone;
mod retention;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tieline_core::delegation::{self, Allow};
use tieline_core::loop_guard::LoopGuard;
use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal, autopilot};

pub use self::editing::with_value;
pub use self::notify::{Notify, TerminalNotice};
pub use self::phone::Phone;
pub use self::retention::Retention;
use crate::Setting;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub links: Links,
    pub loop_guard: LoopGuard,
    pub layout: Layout,
    pub autopilot: autopilot::Settings,
    pub delegation: delegation::Limits,
    pub artifacts: Artifacts,
    pub notify: Notify,
    pub phone: Phone,
    pub retention: Retention,
    /// The default model, by kind of agent.
    pub models: BTreeMap<String, String>,
    pub roles: BTreeMap<String, Role>,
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
pub struct Artifacts {
    /// The most room that all the stored copies may take together.
    pub quota_mib: NonZeroU32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    pub agent: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

impl Default for Artifacts {
    fn default() -> Self {
        Self { quota_mib: const { NonZeroU32::new(1024).unwrap() } }
    }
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

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Mistake {
    line: usize,
    cause: String,
}

impl Mistake {
    pub(crate) fn new(text: &str, span: Option<std::ops::Range<usize>>, cause: &str) -> Self {
        let before = &text.as_bytes()[..span.map_or(0, |span| span.start.min(text.len()))];
        Self {
            line: 1 + before.iter().filter(|&&byte| byte == b'\n').count(),
            cause: without_value(cause.trim()),
        }
    }
}

/// A value in the wrong place may be a secret, and agents and the log are told of mistakes too.
fn without_value(cause: &str) -> String {
    let Some((found, expected)) =
        cause.strip_prefix("invalid type: ").and_then(|it| it.rsplit_once(", expected"))
    else {
        return cause.to_owned();
    };
    let kind = found.split(['"', '`']).next().unwrap_or_default().trim_end();
    format!("invalid type: {kind}, expected{expected}")
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        toml_edit::de::from_str(text).map_err(|error| Mistake::new(text, error.span(), error.message()))
    }

    /// For while the file cannot be read, and may well say otherwise: nothing is granted, sent or deleted unasked.
    pub fn strict(mut self) -> Self {
        self.links.auto_approve = false;
        self.autopilot.send_printed = false;
        self.autopilot.relink = false;
        if self.delegation.allow == Allow::Always {
            self.delegation.allow = Allow::Ask;
        }
        self.retention = self.retention.for_ever();
        self
    }

    /// Whether going back to the defaults could grant, send or delete what these settings do not.
    pub fn has_own_safeguards(&self) -> bool {
        let defaults = Self::default();
        self.links != defaults.links
            || self.loop_guard != defaults.loop_guard
            || self.autopilot != defaults.autopilot
            || self.delegation != defaults.delegation
            || self.retention != defaults.retention
            || self.phone.address != defaults.phone.address
            || self.phone.behind_proxy
    }

    /// As TOML, without the profiles.
    pub fn shown(&self) -> String {
        toml_edit::ser::to_string(self).expect("settings are plain data")
    }

    pub fn list(&self) -> Vec<Setting> {
        fn flatten(key: String, value: Value) -> Vec<Setting> {
            let Value::Object(table) = value else { return vec![Setting { key, value }] };
            let prefix = if key.is_empty() { key } else { key + "." };
            table.into_iter().flat_map(|(name, value)| flatten(format!("{prefix}{name}"), value)).collect()
        }
        flatten(String::new(), serde_json::to_value(self).expect("settings are plain data"))
    }

    /// A model or a role that is not set is empty.
    pub fn get(&self, key: &str) -> Result<Setting, Refusal> {
        let role =
            key.strip_prefix("roles.").and_then(|it| it.strip_suffix(".agent").or(it.strip_suffix(".model")));
        if role.is_some() && !Self::is_named_by_person(key) {
            let cause = "A role's name has only the letters a to z, digits, - and _.";
            return Err(Refusal::new(Code::BadSetting, cause, "Choose one such as `review`."));
        }
        let list = self.list();
        let unset = Self::is_named_by_person(key).then(|| Setting { key: key.to_owned(), value: "".into() });
        list.iter().find(|setting| setting.key == key).cloned().or(unset).ok_or_else(|| {
            let fixed =
                list.iter().map(|setting| setting.key.as_str()).filter(|key| !Self::is_named_by_person(key));
            let keys: Vec<&str> =
                fixed.chain(["models.KIND", "roles.NAME.agent", "roles.NAME.model"]).collect();
            let next = format!("Use one of: {}. A NAME has letters, digits, - and _.", keys.join(", "));
            Refusal::new(Code::BadSetting, format!("There is no setting `{}`.", harmless_line(key)), next)
        })
    }

    fn is_named_by_person(key: &str) -> bool {
        let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_".contains(character);
        match key.split('.').collect::<Vec<_>>()[..] {
            ["models", name] | ["roles", name, "agent" | "model"] => {
                !name.is_empty() && name.chars().all(is_plain)
            }
            _ => false,
        }
    }
}
