//! The person's own files, settings and contracts, applied as they change. They are checked before
//! each batch of calls and once a second, which costs less than watching them and cannot miss an edit.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tieline_agents::{ContractError, Contracts};
use tieline_core::courier::Time;

use super::{Engine, Outcome};
use crate::Home;
use crate::api::{Setting, Topic};
use crate::ledger::{self, Kept, Subject};
use crate::machine::Local;
use crate::secrets;
use crate::settings::{self, Settings};
use crate::spool::Spools;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const MEANWHILE: &str = "Until that is mended, new links and helpers wait for you, no final message is sent and nothing \
                         expires. Otherwise the last good settings stay in force.";

pub(super) struct Files {
    /// Those in force, which are stricter than the last good ones while the file cannot be read.
    pub settings: Settings,
    last_good: Settings,
    pub contracts: Arc<Contracts>,
    pub next_check: Time,
    /// They have been checked since the calls in hand were made.
    pub are_current: bool,
    /// As it was last parsed.
    settings_text: Option<String>,
    settings_mistake: Option<String>,
    emptied_at: Option<Time>,
    contract_files: BTreeMap<String, String>,
    contract_mistakes: Vec<ContractError>,
}

impl Files {
    pub fn new(home: &Home, spools: Spools, last_good: &str) -> (Self, Arc<Local>) {
        let contract_files = Contracts::sources_in(&home.contracts());
        let (local, contract_mistakes) = Local::new(home.clone(), spools);
        let last_good = Settings::parse(last_good).unwrap_or_default();
        let files = Self {
            settings: last_good.clone(),
            last_good,
            contracts: local.contracts(),
            next_check: Time::ZERO,
            are_current: false,
            settings_text: None,
            settings_mistake: None,
            emptied_at: None,
            contract_files,
            contract_mistakes,
        };
        (files, local)
    }

    fn mistakes(&self) -> Vec<String> {
        self.settings_mistake
            .iter()
            .cloned()
            .chain(self.contract_mistakes.iter().map(ToString::to_string))
            .collect()
    }
}

impl Engine {
    /// What is wrong in the person's files, or with what they ask for there.
    pub(super) fn mistakes(&self) -> Vec<String> {
        self.files
            .mistakes()
            .into_iter()
            .chain(self.disk_warning())
            .chain(self.ledger_warning())
            .chain(self.phone.problem.as_ref().map(ToString::to_string))
            .collect()
    }

    pub(super) fn follow_files(&mut self) -> ledger::Result<()> {
        if std::mem::replace(&mut self.files.are_current, true) {
            return Ok(());
        }
        self.files.next_check = self.now() + CHECK_INTERVAL;
        self.follow_contracts();
        self.follow_settings()?;
        self.follow_phone_settings();
        Ok(())
    }

    pub(super) fn set(&mut self, key: &str, value: &str) -> Outcome<Setting> {
        settings::set(&self.home.settings(), key, value)?;
        self.files.are_current = false;
        self.follow_files()?;
        Ok(self.files.settings.get(key)?)
    }

    fn follow_settings(&mut self) -> ledger::Result<()> {
        let (path, now) = (self.home.settings(), self.now());
        let text = settings::read(&path).map_err(|error| error.to_string());
        // An editor may empty or remove the file as it saves, and the defaults approve link requests.
        let is_empty = text.as_ref().is_ok_and(String::is_empty);
        self.files.emptied_at = is_empty.then(|| self.files.emptied_at.unwrap_or(now));
        if self.files.emptied_at.is_some_and(|since| now < since + CHECK_INTERVAL) {
            return Ok(());
        }
        if !is_empty && text.as_ref().is_ok_and(|text| Some(text) == self.files.settings_text.as_ref()) {
            return Ok(());
        }
        self.files.settings_text = text.clone().ok();
        let is_emptied = is_empty && path.exists() && self.files.last_good != Settings::default();
        let text = if is_emptied {
            Err("it has been emptied. For the defaults, delete it".to_owned())
        } else {
            text
        };
        let parsed = text.and_then(|text| Settings::parse(&text).map_err(|mistake| mistake.to_string()));
        let mistake = |cause: &String| format!("{}, {}. {MEANWHILE}", path.display(), secrets::mask(cause));
        self.files.settings_mistake = parsed.as_ref().err().map(mistake);
        let settings = match parsed {
            Ok(settings) => {
                if settings != self.files.last_good {
                    self.ledger.keep(Kept::GoodSettings, &settings.shown())?;
                    self.files.last_good = settings.clone();
                }
                settings
            }
            Err(_) => self.files.last_good.clone().strict(),
        };
        if settings == self.files.settings { Ok(()) } else { self.apply_settings(settings) }
    }

    fn apply_settings(&mut self, settings: Settings) -> ledger::Result<()> {
        let before = std::mem::replace(&mut self.files.settings, settings);
        let values = |settings: &Settings| -> BTreeMap<_, _> {
            settings.list().into_iter().map(|it| (it.key, it.value)).collect()
        };
        let (old, new) = (values(&before), values(&self.files.settings));
        for key in old.keys().filter(|&key| !new.contains_key(key)).chain(new.keys()) {
            if old.get(key) != new.get(key) {
                let value = new.get(key).map_or("unset".to_owned(), ToString::to_string);
                self.ledger.log(
                    Topic::Setting,
                    Subject::Setting(key),
                    "changed",
                    &format!("The setting {key} is now {value}."),
                )?;
            }
        }
        if self.files.settings.links.auto_approve && !before.links.auto_approve {
            self.auto_approve_waiting_links()?;
        }
        if self.files.settings.autopilot.send_printed != before.autopilot.send_printed {
            // The envelopes say whether a final message is sent.
            for id in self.seats.keys().copied().collect::<Vec<_>>() {
                self.review_messages_to(id)?;
            }
        }
        Ok(())
    }

    fn follow_contracts(&mut self) {
        let files = Contracts::sources_in(&self.home.contracts());
        if files != self.files.contract_files {
            self.files.contract_mistakes = self.local.reload_contracts();
            (self.files.contracts, self.files.contract_files) = (self.local.contracts(), files);
        }
    }
}
