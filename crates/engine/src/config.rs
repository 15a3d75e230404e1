//! The person's settings, contracts and environment. The files are read before each batch of requests and
//! once a second, which costs less than watching them and cannot miss an edit.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tieline_agents::Contracts;
use tieline_core::courier::Time;
use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal, secrets};
use tieline_protocol::settings::{Notify, Settings};
use tieline_protocol::{Environment, Surroundings, Topic};

use crate::Context;
use crate::event::Event;
use crate::ledger::{self, Kept, Ledger, Subject};

/// An editor may empty or remove the file as it saves, and the defaults approve link requests.
const SAVING_TIME: Duration = Duration::from_secs(1);
const PUT_BACK: &str = "Put your settings back or, for the defaults, write only a comment there, such as `#`";
const MEANWHILE: &str = "Until that is mended, new links and helpers wait for you, no final message is sent and nothing \
                         expires. Otherwise the last good settings stay in force.";

#[derive(Default)]
pub struct Config {
    /// The settings in force, which are stricter than the last good ones while the file cannot be read.
    settings: Settings,
    last_good: Settings,
    /// The file's text when it was last parsed.
    settings_text: Option<String>,
    settings_mistake: Option<String>,
    empty_since: Option<Time>,
    /// The file no longer holds the person's own settings.
    has_lost_settings: bool,
    contracts: Arc<Contracts>,
    contract_mistakes: Vec<String>,
    /// The environment of the latest `tieline up`.
    environment: Environment,
    /// That environment had keys, which this later hub does not know.
    has_lost_keys: bool,
    /// The kinds of agent that were found on that environment's `PATH`.
    installed: Vec<String>,
    is_restored: bool,
}

impl Config {
    pub fn new(ledger: &Ledger, contracts: Arc<Contracts>) -> ledger::Result<Self> {
        let stored: String = ledger.kept(Kept::GoodSettings)?.unwrap_or_default();
        let last_good = Settings::parse(&stored).unwrap_or_default();
        let is_restored = ledger.kept(Kept::Restored)?.unwrap_or_default();
        Ok(Self { settings: last_good.clone(), last_good, contracts, is_restored, ..Self::default() })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// A restored ledger does not know which links the person has cut since, so none is made unasked.
    pub fn approves_links(&self) -> bool {
        self.settings.links.auto_approve && !self.is_restored
    }

    pub fn is_restored(&self) -> bool {
        self.is_restored
    }

    pub fn contracts(&self) -> &Contracts {
        &self.contracts
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// A command brings the person's environment with it, and the page does not.
    pub fn environment_in<'a>(&'a self, surroundings: &'a Surroundings) -> &'a Environment {
        surroundings.environment.as_ref().unwrap_or(&self.environment)
    }

    pub fn set_environment(&mut self, environment: Environment, has_lost_keys: bool) {
        self.environment = environment;
        self.has_lost_keys = has_lost_keys;
    }

    pub fn installed(&self) -> &[String] {
        &self.installed
    }

    pub fn set_installed(&mut self, kinds: Vec<String>) {
        self.installed = kinds;
    }

    pub fn has_settings_mistake(&self) -> bool {
        self.settings_mistake.is_some()
    }

    pub fn mistakes(&self) -> Vec<String> {
        let Settings { delegation, roles, models, .. } = &self.settings;
        let named =
            delegation.kinds.iter().chain(roles.values().map(|role| &role.agent)).chain(models.keys());
        let unknown = named.filter(|kind| self.contracts.get(kind).is_none());
        let unknown = unknown
            .map(|kind| format!("The settings name `{}`, which is no kind of agent.", harmless_line(kind)));
        self.settings_mistake.iter().chain(&self.contract_mistakes).cloned().chain(unknown).collect()
    }

    pub fn lost_keys_warning(&self) -> Option<String> {
        let text = "The hub has restarted, and keeps no keys. Run `tieline` again before you start an agent here that \
                    needs one from your environment.";
        self.has_lost_keys.then(|| text.to_owned())
    }
}

pub fn reload(cx: &mut Context) -> ledger::Result<()> {
    (cx.config.contracts, cx.config.contract_mistakes) = cx.machine.contracts();
    let Some(parsed) = parse_if_changed(cx) else { return Ok(()) };
    let config = &mut cx.config;
    let settings = match parsed {
        Ok(settings) => {
            config.settings_mistake = None;
            if settings != config.last_good {
                cx.ledger.keep(Kept::GoodSettings, &settings.shown())?;
                config.last_good = settings.clone();
            }
            settings
        }
        Err(cause) => {
            let path = cx.machine.paths().settings.display();
            let comma = if cause.starts_with("line ") { ',' } else { ':' };
            config.settings_mistake = Some(format!("{path}{comma} {}. {MEANWHILE}", secrets::mask(&cause)));
            config.last_good.clone().strict()
        }
    };
    if settings == config.settings { Ok(()) } else { apply(cx, settings) }
}

/// It outlasts the hub, since a crash or a reboot is no word of the person's.
pub fn set_restored(cx: &mut Context, is_restored: bool) -> ledger::Result<()> {
    cx.config.is_restored = is_restored;
    cx.ledger.keep(Kept::Restored, &is_restored)
}

/// A file that held this one setting would put all others back to their defaults.
pub fn write_setting(cx: &mut Context, key: &str, value: &str) -> Result<(), Refusal> {
    if cx.config.has_lost_settings {
        let cause = format!("{} is missing, empty or unreadable.", cx.machine.paths().settings.display());
        return Err(Refusal::new(Code::BadSetting, cause, format!("{PUT_BACK}.")));
    }
    cx.machine.write_setting(key, value)
}

fn parse_if_changed(cx: &mut Context) -> Option<Result<Settings, String>> {
    let file = cx.machine.read_settings();
    let now = cx.now();
    let config = &mut cx.config;
    let parse = |text: &str| Settings::parse(text).map_err(|mistake| mistake.to_string());
    let empty_since = config.empty_since.take().unwrap_or(now);
    let is_blank = |text: &str| text.trim_start_matches('\u{feff}').trim().is_empty();
    config.has_lost_settings = match &file {
        Ok(Some(text)) if !is_blank(text) => false,
        // A file that was deleted cannot be told from one that was moved by mistake.
        Ok(None) => config.last_good.has_own_safeguards(),
        _ => config.last_good != Settings::default(),
    };
    match file {
        Ok(Some(text)) if !is_blank(&text) => {
            let has_changed = config.settings_text.as_ref() != Some(&text);
            has_changed.then(|| parse(config.settings_text.insert(text)))
        }
        Ok(blank) => {
            config.empty_since = Some(empty_since);
            // A new hub did not see it go, so it may have been like this for long.
            if config.settings_text.is_some() && now < empty_since + SAVING_TIME {
                return None;
            }
            config.settings_text = None;
            if config.has_lost_settings {
                let fate = if blank.is_some() { "emptied" } else { "moved or deleted" };
                return Some(Err(format!("it has been {fate}. {PUT_BACK}")));
            }
            Some(Ok(Settings::default()))
        }
        Err(error) => {
            config.settings_text = None;
            Some(Err(error.to_string()))
        }
    }
}

fn apply(cx: &mut Context, settings: Settings) -> ledger::Result<()> {
    let before = std::mem::replace(&mut cx.config.settings, settings);
    let values = |settings: &Settings| -> BTreeMap<_, _> {
        settings.list().into_iter().map(|it| (it.key, it.value)).collect()
    };
    let old = values(&before);
    let new = values(cx.settings());
    for key in old.keys().filter(|&key| !new.contains_key(key)).chain(new.keys()) {
        if old.get(key) != new.get(key) {
            let value = new.get(key).map_or("unset".to_owned(), ToString::to_string);
            let text = match key.as_str() {
                Notify::COMMAND_KEY => format!("The setting {key} has changed."),
                _ => format!("The setting {key} is now {value}."),
            };
            cx.ledger.log(Topic::Setting, Subject::Setting(key), "changed", &text)?;
        }
    }
    cx.emit(Event::SettingsChanged { before: Box::new(before) });
    Ok(())
}
