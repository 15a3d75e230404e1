//! Calls from a host's terminals. Whoever makes one there is a terminal, and never the person.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use tieline_agents::process;
use tieline_core::{Code, Refusal, TerminalId};
use tieline_machine::calls::CallHandler;
use tieline_protocol::{Command, Identity, Origin, PersonVerb, Response, Stored, Verb};

use super::Outpost;
use crate::line::ChannelKind;

/// Beyond the wait that a send asks for. The hub answers within two seconds, so after this the line
/// is likely dead, and storing the send is harmless if it is not.
const SEND_DEADLINE: Duration = Duration::from_secs(5);

impl CallHandler for Outpost {
    async fn call(&self, origin: Origin, command: Command) -> Option<Response> {
        let is_user = matches!(origin, Origin::Socket { as_agent: false, .. });
        Some(match (self.identify(&origin), command) {
            (Some((terminal, is_child_agent)), Command::Anyone(verb)) => {
                self.0.stopping.run_until_cancelled(self.pass_on(terminal, is_child_agent, verb)).await?
            }
            // How a bridge sees that an outpost runs, and offers it a newer binary.
            (None, Command::Person(PersonVerb::Mistakes)) if is_user => Response::of(Ok(json!([]))),
            (_, Command::Person(_)) => {
                let cause = "Only the person may do this, and nothing on a host counts as the person.";
                Refusal::new(Code::PersonOnly, cause, "The person can do it on the hub's machine.").into()
            }
            (None, Command::Anyone(_)) => {
                let cause = "This process is in none of this host's open terminals.";
                Refusal::new(Code::UnknownCaller, cause, "The person opens one with `run --host`.").into()
            }
        })
    }

    fn stop(&self) {
        self.0.stopping.cancel();
    }
}

impl Outpost {
    /// The terminal, and whether the caller is under an agent that the terminal's own agent started.
    fn identify(&self, origin: &Origin) -> Option<(TerminalId, bool)> {
        let (pid, ticket) = match origin {
            Origin::Spool(terminal) => return Some((*terminal, false)),
            Origin::Socket { pid, ticket, .. } => (*pid, ticket.as_ref()),
            Origin::Page | Origin::Host { .. } => return None,
        };
        let terminals = self.0.terminals.borrow();
        let ancestors = process::ancestors(pid);
        let by_ticket = terminals.iter().find(|(_, (own, _))| Some(own) == ticket);
        let by_ancestry =
            || terminals.iter().find(|(_, (_, keeper))| keeper.is_some_and(|it| ancestors.contains(&it)));
        let (&terminal, (_, keeper)) = by_ticket.or_else(by_ancestry)?;
        Some((terminal, self.0.local.is_under_child_agent(pid, *keeper)))
    }

    async fn pass_on(&self, terminal: TerminalId, is_child_agent: bool, verb: Verb) -> Response {
        let is_kept_while_cut_off = verb.is_kept_while_cut_off();
        let mut was_passed_on = false;
        let exchange = async {
            let line = self.line()?;
            if is_kept_while_cut_off {
                // It must not overtake those that were stored.
                tokio::select! {
                    () = self.0.outbox.emptied_of(terminal) => {}
                    () = line.ended() => return None,
                }
            }
            was_passed_on = true;
            line.call(&ChannelKind::Call { terminal, is_child_agent, verb: verb.clone() }).await.ok()
        };
        let deadline = if is_kept_while_cut_off {
            verb.longest_wait().saturating_add(SEND_DEADLINE)
        } else {
            Duration::MAX
        };
        let response = tokio::time::timeout(deadline, exchange).await.ok().flatten();
        let Some(mut response) = response else { return self.answer_alone(terminal, &verb, was_passed_on) };
        let stored = self.0.outbox.count_of(terminal);
        response.warnings.extend(
            (stored > 0).then(|| format!("The hub has yet to take {stored} of your sends from this host.")),
        );
        response
    }

    fn answer_alone(&self, terminal: TerminalId, verb: &Verb, was_passed_on: bool) -> Response {
        if verb.is_kept_while_cut_off() {
            let receipt =
                verb.as_send().map(|(key, _)| Stored::new(key, self.line().is_some(), was_passed_on));
            return Response::of(self.0.outbox.store(terminal, verb).map(|()| json!(receipt)));
        }
        let cause = "The hub is out of reach from this host.";
        if matches!(verb, Verb::Whoami)
            && let Some(identity) = self.known_identity(terminal)
        {
            let warnings = vec![format!("{cause} Links are left out.")];
            return Response { outcome: Ok(json!(identity)), warnings };
        }
        let next = format!(
            "Try again later. What you send meanwhile is stored here and forwarded once; {} of yours wait now.",
            self.0.outbox.count_of(terminal)
        );
        Refusal::new(Code::HubUnreachable, cause, next).into()
    }

    /// `link share` asks who it is before it sends, so the answer is kept for when the hub is away.
    pub(super) async fn learn_identity(self, terminal: TerminalId) -> Option<()> {
        let call = ChannelKind::Call { terminal, is_child_agent: false, verb: Verb::Whoami };
        let identity: Value = self.line()?.call(&call).await.ok()?.outcome.ok()?;
        fs::write(self.identity_file(terminal), identity.to_string()).ok()
    }

    fn known_identity(&self, terminal: TerminalId) -> Option<Identity> {
        let identity = serde_json::from_slice(&fs::read(self.identity_file(terminal)).ok()?).ok()?;
        Some(Identity { links_in: Vec::new(), links_out: Vec::new(), ..identity })
    }

    fn identity_file(&self, terminal: TerminalId) -> PathBuf {
        self.0.local.home.files(terminal).join("identity.json")
    }
}
