//! The other machines that the person has added, and what is known of each without waiting for it.
//! Wherever a host is optional, `None` is the hub's own machine.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tieline_agents::Contract;
use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal, TerminalId};
use tieline_protocol::{Environment, HostEntry, HostState, Place, Topic, is_host_name};

use crate::ledger::{self, Subject};
use crate::machine::Effect;
use crate::{Context, Outcome};

#[derive(Default)]
pub struct Hosts {
    by_name: BTreeMap<String, Host>,
}

pub struct Host {
    pub entry: HostEntry,
    pub state: HostState,
    /// Why it is unreachable.
    pub problem: Option<Refusal>,
    /// The terminals that run there and that the ledger does not know, as after it was restored.
    strays: Vec<TerminalId>,
}

impl Host {
    fn new(entry: HostEntry, state: HostState) -> Self {
        Self { entry, state, problem: None, strays: Vec::new() }
    }

    pub fn warning(&self) -> Option<String> {
        let ids: Vec<String> = self.strays.iter().map(ToString::to_string).collect();
        (!ids.is_empty()).then(|| {
            format!(
                "Terminals that were removed, or are another ledger's, still run on the host {}: {}. What they send does \
                 not arrive. End them there, or put that ledger back.",
                self.entry.name,
                ids.join(", ")
            )
        })
    }
}

impl Hosts {
    pub fn all(&self) -> impl Iterator<Item = &Host> {
        self.by_name.values()
    }

    pub fn get(&self, name: &str) -> Result<&Host, Refusal> {
        self.by_name.get(name).ok_or_else(|| {
            let next = match self.by_name.keys().cloned().collect::<Vec<_>>().join(", ") {
                names if names.is_empty() => "Add it with `tieline host add`.".to_owned(),
                names => format!("Use one of: {names}. `tieline host add` adds another."),
            };
            Refusal::new(Code::UnknownHost, format!("There is no host `{}`.", harmless_line(name)), next)
        })
    }

    /// Refuses a host that was never added, or has been removed.
    pub fn check(&self, host: Option<&str>) -> Result<(), Refusal> {
        host.map_or(Ok(()), |name| self.get(name).map(drop))
    }

    pub fn check_new_name(&self, name: &str) -> Result<(), Refusal> {
        if !is_host_name(name) {
            let cause =
                "A host's name has 1 to 32 letters, digits, `-`, `_` and `.`, and starts with no sign.";
            return Err(Refusal::new(Code::BadName, cause, "Choose another."));
        }
        if self.by_name.contains_key(name) {
            let next = format!("Choose another name, or first run `tieline host rm {name}`.");
            return Err(Refusal::new(Code::NameTaken, format!("There is already a host {name}."), next));
        }
        Ok(())
    }
}

/// Starts from the ledger, and keeps what is known of each connection.
pub fn load(cx: &mut Context) -> ledger::Result<()> {
    let mut known = std::mem::take(&mut cx.hosts.by_name);
    for entry in cx.ledger.hosts()? {
        let name = entry.name.clone();
        cx.after_commit(Effect::ConnectHost(entry.clone()));
        let host = known.remove(&name).unwrap_or(Host::new(entry, HostState::Connecting));
        cx.hosts.by_name.insert(name, host);
    }
    Ok(())
}

/// It has just been reached for the first time.
pub fn add(cx: &mut Context, entry: HostEntry) -> Outcome<()> {
    let HostEntry { name, target, .. } = &entry;
    cx.hosts.check_new_name(name)?;
    cx.ledger.save_host(&entry, cx.config.contracts())?;
    log(cx, name, "added", &format!("The host {name} was added, at {target}."))?;
    cx.hosts.by_name.insert(name.clone(), Host::new(entry, HostState::Connected));
    Ok(())
}

pub fn update(
    cx: &mut Context,
    entry: HostEntry,
    state: HostState,
    problem: Option<Refusal>,
) -> ledger::Result<()> {
    let name = entry.name.clone();
    let mut host = Host { problem, ..Host::new(entry, state) };
    for &id in host.entry.survey.running.keys() {
        // One that was given up with its host and then removed may run on.
        if cx.ledger.terminal(id)?.is_none_or(|it| it.is_removed && it.exit_status.is_none()) {
            host.strays.push(id);
        }
    }
    let is_same = |known: &&Host| known.entry.outpost == host.entry.outpost;
    let Some(before) = cx.hosts.by_name.get(&name).filter(is_same).map(|known| known.state) else {
        return Ok(());
    };
    if !cx.is_disk_full {
        cx.ledger.save_host(&host.entry, cx.config.contracts())?;
        if before != state && (before, state) != (HostState::Connecting, HostState::Connected) {
            let text =
                host.problem.as_ref().map_or(format!("The host {name} is {state}."), |it| it.cause.clone());
            log(cx, &name, &state.to_string(), &text)?;
        }
    }
    cx.hosts.by_name.insert(name, host);
    Ok(())
}

/// Its closed terminals stay, and can be resumed once a host of that name is added again.
pub fn remove(cx: &mut Context, name: &str) -> ledger::Result<()> {
    for project in cx.ledger.projects()?.iter().filter(|it| Place::of(&it.folder).host == Some(name)) {
        cx.ledger.remove_project(&project.folder)?;
    }
    cx.hosts.by_name.remove(name);
    cx.ledger.remove_host(name)?;
    log(cx, name, "removed", &format!("The host {name} was removed."))
}

fn log(cx: &mut Context, name: &str, event: &str, text: &str) -> ledger::Result<()> {
    cx.ledger.log(Topic::Setting, Subject::Host(name), event, &harmless_line(text))
}

/// One of the person's variables on that machine.
pub fn variable(cx: &Context, host: Option<&str>, name: &str) -> Result<Option<OsString>, Refusal> {
    let variables = match host {
        None => cx.config.environment(),
        Some(host) => &cx.hosts.get(host)?.entry.survey.variables,
    };
    Ok(variables.get(name).cloned())
}

/// Completes a path as the person types it: absolute, or from their home on that machine.
pub fn absolute_path(cx: &Context, Place { host, path }: Place) -> Result<PathBuf, Refusal> {
    let typed = Path::new(path);
    if typed.is_absolute() {
        return cx.hosts.check(host).map(|()| typed.to_owned());
    }
    // Only `tieline up` tells the hub the person's variables.
    let home = variable(cx, host, "HOME")?.map(PathBuf::from).ok_or_else(|| {
        Refusal::new(Code::Io, "The home folder is not known.", "Give the folder's whole path.")
    })?;
    Ok(home.join(typed.strip_prefix("~").unwrap_or(typed)))
}

/// `tieline-agent`, as the agents on that machine can run it.
pub fn verbs_path(cx: &Context, host: Option<&str>) -> PathBuf {
    let host = host.and_then(|name| cx.hosts.by_name.get(name));
    host.map_or_else(|| cx.machine.paths().verbs.clone(), |host| host.entry.survey.verbs.clone().into())
}

/// `environment` counts only on the hub's own machine. A host has the person's login environment instead.
pub fn has_installed(
    cx: &Context,
    host: Option<&str>,
    contract: &Contract,
    environment: &Environment,
) -> bool {
    match host {
        None => cx.machine.is_installed(contract, environment),
        Some(name) => cx.hosts.get(name).is_ok_and(|host| host.entry.survey.agents.contains(&contract.kind)),
    }
}
