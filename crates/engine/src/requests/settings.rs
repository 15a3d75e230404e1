//! The hub itself: its settings, the page's port and the person's environment.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tieline_agents::Contract;
use tieline_core::Party;
use tieline_protocol::environment::without_secrets;
use tieline_protocol::{Environment, Setting, SkillAction, contract_of, verb};

use crate::ledger::Kept;
use crate::{Engine, Handle, Operation, Outcome, config, recovery, terminals};

impl Handle for verb::Settings {
    type Output = Vec<Setting>;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        match self.key {
            Some(key) => Ok(vec![cx.settings().get(&key)?]),
            None => Ok(cx.settings().list()),
        }
    }
}

impl Handle for verb::Set {
    type Output = Setting;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        config::write_setting(&mut engine.cx, &self.key, &self.value)?;
        engine.reload_files()?;
        if self.key == "links.auto_approve" && engine.cx.config.is_restored() {
            recovery::trust_again(&mut engine.cx, &mut engine.delivery)?;
        }
        Ok(engine.cx.settings().get(&self.key)?)
    }
}

impl Handle for verb::Mistakes {
    type Output = Vec<String>;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        Ok(engine.warnings())
    }
}

pub struct SkillPlan {
    pub action: SkillAction,
    pub environment: Environment,
}

impl Handle for verb::Skill {
    type Output = SkillPlan;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        Ok(SkillPlan {
            action: self.action,
            environment: cx.config.environment_in(&self.surroundings).clone(),
        })
    }
}

pub struct ModelsPlan {
    pub contract: Arc<Contract>,
    pub environment: Environment,
}

impl Handle for verb::Models {
    type Output = ModelsPlan;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let contract = contract_of(cx.contracts(), &self.agent)?.clone();
        Ok(ModelsPlan { contract, environment: cx.config.environment_in(&self.surroundings).clone() })
    }
}

pub struct Stopped;

impl Handle for verb::Down {
    type Output = Stopped;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        for terminal in engine.cx.terminals.ids() {
            terminals::mark_saved_mode_stale(&mut engine.cx, terminal)?;
        }
        engine.stop();
        Ok(Stopped)
    }
}

/// The page is the hub's to serve. It reports back with [`SavePage`].
impl Handle for verb::Up {
    type Output = Self;

    fn handle(self, _: &mut Engine, _: Party) -> Outcome<Self::Output> {
        Ok(self)
    }
}

/// When each of the page's tokens expires, in Unix milliseconds, by its fingerprint.
pub type Expiries = BTreeMap<String, i64>;

/// What lets an open page carry on with the next hub. None of it is secret.
#[derive(Serialize, Deserialize)]
struct StoredPage {
    port: u16,
    /// Tokens that ledger format 3 stored with no expiry.
    #[serde(default, skip_serializing)]
    fingerprints: Vec<String>,
    #[serde(default)]
    expiries: Expiries,
    environment: Environment,
    #[serde(default)]
    had_keys: bool,
}

/// The page is served, for a person with this environment.
pub struct SavePage {
    pub port: u16,
    pub expiries: Expiries,
    pub environment: Environment,
}

impl Operation for SavePage {
    type Output = ();
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        let Self { port, expiries, environment } = self;
        let had_keys = environment.keys().any(|name| name.ends_with("_KEY") || name.ends_with("_TOKEN"));
        let harmless = without_secrets(&environment, cx.contracts());
        let page = StoredPage { port, fingerprints: Vec::new(), expiries, environment: harmless, had_keys };
        cx.ledger.keep(Kept::Site, &page)?;
        cx.config.set_environment(environment, false);
        Ok(())
    }
}

/// For a new hub: the port and the tokens of the page that the hub before it served.
pub struct RestorePage {
    pub default_expiry: i64,
}

impl Operation for RestorePage {
    type Output = Option<(u16, Expiries)>;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        let Some(mut page) = cx.ledger.kept::<StoredPage>(Kept::Site)? else { return Ok(None) };
        if !page.fingerprints.is_empty() {
            page.expiries.extend(page.fingerprints.drain(..).map(|it| (it, self.default_expiry)));
            cx.ledger.keep(Kept::Site, &page)?;
        }
        cx.config.set_environment(page.environment, page.had_keys);
        Ok(Some((page.port, page.expiries)))
    }
}

/// It is answered once the terminals have been adopted, and refused only if the engine cannot go on.
pub struct Ping;

impl Operation for Ping {
    type Output = ();
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, _: &mut Engine) -> Outcome<()> {
        Ok(())
    }
}

/// A token has been used, and so lasts longer.
pub struct SaveExpiries(pub Expiries);

impl Operation for SaveExpiries {
    type Output = ();
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        let Some(page) = cx.ledger.kept(Kept::Site)? else { return Ok(()) };
        Ok(cx.ledger.keep(Kept::Site, &StoredPage { expiries: self.0, ..page })?)
    }
}

/// The environment of the latest `tieline up`, on whose `PATH` agents are looked for.
pub struct PersonsEnvironment;

impl Operation for PersonsEnvironment {
    type Output = Environment;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        Ok(cx.config.environment().clone())
    }
}

/// The kinds of agent that were found there.
pub struct SaveInstalled(pub Vec<String>);

impl Operation for SaveInstalled {
    type Output = ();
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        cx.config.set_installed(self.0);
        Ok(())
    }
}
