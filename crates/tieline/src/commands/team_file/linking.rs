//! Makes each link of a team file as soon as both its ends are open. Two agents that were left without
//! theirs would be given one in auto mode, whatever the file says.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;
use tieline_core::Refusal;
use tieline_machine::client::Client;
use tieline_protocol::team_file::TeamLink;
use tieline_protocol::{LinkView, TerminalState, TerminalView, verb};

use super::Entry;

pub(super) struct Linker {
    /// The folder of each agent's project and the name of its terminal, by its name in the file.
    places: BTreeMap<String, (String, String)>,
    /// Each link of the file, and what came of it once it is made.
    links: Vec<(TeamLink, Option<LinkView>)>,
    is_repeat: bool,
    interruption: Arc<AtomicBool>,
}

impl Linker {
    /// From now on only a second signal ends the command, so that an agent that is starting gets its links.
    pub fn new(entries: &[Entry], links: Vec<TeamLink>, is_repeat: bool) -> Result<Self, Refusal> {
        let interruption = Arc::default();
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, Arc::clone(&interruption))
                .and_then(|_| flag::register(signal, Arc::clone(&interruption)))
                .map_err(|error| Refusal::io("Signals cannot be caught", error))?;
        }
        let own = entries.iter().filter(|entry| !entry.is_name_taken);
        let place = |Entry { member, project, terminal, .. }: &Entry| {
            let name = terminal.as_ref().map_or(&member.name, |it| &it.name);
            (member.name.clone(), (project.clone(), name.clone()))
        };
        Ok(Self {
            places: own.map(place).collect(),
            links: links.into_iter().map(|link| (link, None)).collect(),
            is_repeat,
            interruption,
        })
    }

    pub fn is_interrupted(&self) -> bool {
        self.interruption.load(Ordering::Relaxed)
    }

    /// It asks what is open, since another `team up` may have started one of the ends.
    pub fn link_open_ends(&mut self, client: &Client) -> Result<(), Refusal> {
        let mut open = client.call(verb::Terminals {})?;
        open.retain(|it| it.state != TerminalState::Closed);
        self.link(client, &open)
    }

    /// The link of an agent that has exited is made too, and waits in quarantine for it to come back.
    pub fn finish(mut self, client: &Client) -> Result<Vec<LinkView>, Refusal> {
        self.link(client, &client.call(verb::Terminals {})?)?;
        Ok(self.links.into_iter().filter_map(|(_, made)| made).collect())
    }

    fn link(&mut self, client: &Client, terminals: &[TerminalView]) -> Result<(), Refusal> {
        let id = |name: &String| {
            let (project, name) = self.places.get(name)?;
            Some(
                terminals.iter().find(|it| it.name == *name && it.project_folder == *project)?.id.to_string(),
            )
        };
        for (link, made) in self.links.iter_mut().filter(|(_, made)| made.is_none()) {
            if let Some((from, to)) = id(&link.from).zip(id(&link.to)) {
                let TeamLink { mode, permissions, .. } = *link;
                *made = Some(client.call(verb::Connect {
                    from,
                    to,
                    mode,
                    permissions,
                    is_repeat: self.is_repeat,
                })?);
            }
        }
        Ok(())
    }
}
