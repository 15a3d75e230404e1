//! Adding and removing hosts, opening terminals there, and taking what they stored while cut off.

use tieline_core::{Code, Notice, Party, Refusal, TerminalId, notice};
use tieline_protocol::{HostEntry, HostState, HostView, Survey, Verb, verb};

use crate::waiters::inbox;
use crate::{Engine, Handle, Operation, Outcome, hosts, recovery, refuse, sending, team, terminals};

/// The hub connects to it, and reports back with [`SaveHost`].
impl Handle for verb::AddHost {
    type Output = HostEntry;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let name = self.name.trim();
        let target = self.target.trim();
        cx.hosts.check_new_name(name)?;
        if target.is_empty()
            || target.starts_with('-')
            || target.contains(|it: char| it.is_whitespace() || it.is_control())
        {
            let next = "Give one word, such as `me@box` or `ssh://me@box:2222`. Options go in ~/.ssh/config.";
            return refuse(Code::Usage, "That is no SSH target.", next);
        }
        Ok(HostEntry {
            name: name.to_owned(),
            target: target.to_owned(),
            program: self
                .program
                .map(|program| program.trim().to_owned())
                .filter(|program| !program.is_empty()),
            outpost: rand::random::<u32>().to_string(),
            environment: cx.config.environment_in(&self.surroundings).clone(),
            survey: Survey::default(),
        })
    }
}

/// A new host has been reached.
pub struct SaveHost(pub HostEntry);

impl Operation for SaveHost {
    type Output = HostView;

    fn run(self, engine: &mut Engine) -> Outcome<Self::Output> {
        let name = self.0.name.clone();
        hosts::add(&mut engine.cx, self.0)?;
        Ok(engine.views().host(engine.cx.hosts.get(&name)?))
    }
}

/// A host's connection has changed, or more is known of the host.
pub struct UpdateHost {
    pub entry: HostEntry,
    pub state: HostState,
    pub problem: Option<Refusal>,
    /// The entry's survey has only just been made.
    pub is_surveyed: bool,
}

impl Operation for UpdateHost {
    type Output = ();
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, delivery, .. }: &mut Engine) -> Outcome<Self::Output> {
        // A host that is being added is surveyed before it is known.
        if self.is_surveyed && cx.hosts.get(&self.entry.name).is_ok() {
            recovery::adopt_later_runs(cx, delivery, Some(&self.entry.name), &self.entry.survey.running)?;
        }
        Ok(hosts::update(cx, self.entry, self.state, self.problem)?)
    }
}

/// A host has answered from another home than before. Its terminals would be taken for closed, and started twice.
pub struct CheckSameHost {
    pub name: String,
    pub survey: Survey,
}

impl Operation for CheckSameHost {
    type Output = ();
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        let Self { name, survey } = self;
        let open: Vec<_> =
            cx.terminals.all().filter(|it| it.record.host() == Some(&name)).map(|it| it.id()).collect();
        if open.is_empty() || open.iter().any(|id| survey.running.contains_key(id)) {
            return Ok(());
        }
        let cause = format!(
            "The host {name} has no trace of its terminals: it is another machine, or has another state folder."
        );
        let next =
            format!("Mend that or, if they are gone, run `tieline host rm {name} --force` and add it again.");
        refuse(Code::HostUnreachable, cause, next)
    }
}

/// The hub tries each host, and then asks for [`HostViews`].
impl Handle for verb::Hosts {
    type Output = Self;

    fn handle(self, _: &mut Engine, _: Party) -> Outcome<Self::Output> {
        Ok(self)
    }
}

/// The hosts as they are now.
pub struct HostViews;

impl Operation for HostViews {
    type Output = Vec<HostView>;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, engine: &mut Engine) -> Outcome<Self::Output> {
        Ok(engine.views().hosts())
    }
}

/// The hub has yet to end its connection.
pub struct RemovedHost(pub HostView);

impl Handle for verb::RemoveHost {
    type Output = RemovedHost;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let view = engine.views().host(engine.cx.hosts.get(&self.name)?);
        let there = engine.cx.terminals.all().filter(|open| open.record.host() == Some(&self.name));
        let there: Vec<_> = there.map(|open| open.record.address.clone()).collect();
        if !self.force
            && let Some(address) = there.first()
        {
            let next = "Close its terminals first. With --force they are given up, and may run on there.";
            return refuse(Code::WrongState, format!("{address} is still open."), next);
        }
        if !self.force
            && let Some(warning) = engine.cx.hosts.get(&self.name)?.warning()
        {
            return refuse(Code::WrongState, warning, "With --force they are given up, and run on there.");
        }
        for address in there {
            engine.close_without_report(address.id)?;
        }
        hosts::remove(&mut engine.cx, &self.name)?;
        Ok(RemovedHost(view))
    }
}

/// What a host stored while it was cut off. Its caller is long gone, so a refusal goes to its sender as a note.
#[derive(Clone)]
pub struct TakeStored {
    pub host: String,
    pub sender: TerminalId,
    pub verb: Verb,
    /// In Unix milliseconds, by this machine's clock.
    pub stored_at: i64,
}

impl Operation for TakeStored {
    type Output = ();
    const READS_FILES: bool = true;

    fn run(self, engine: &mut Engine) -> Outcome<Self::Output> {
        let Self { host, sender, verb, stored_at } = self;
        let Some(terminal) = engine.cx.ledger.terminal(sender)? else {
            let next = "It stays on its host, for the ledger that does.";
            return refuse(Code::UnknownCaller, format!("This ledger does not know {sender}."), next);
        };
        let terminal = Some(terminal).filter(|it| it.host() == Some(&host) && !it.is_removed);
        let (Some(terminal), true) = (terminal, verb.is_kept_while_cut_off()) else {
            tracing::warn!(host, %sender, "dropped what was stored for no terminal of that host");
            return Ok(());
        };
        // A refusal leaves no message to hold the key, and must not be told twice or turn into a send.
        let mark = format!("{sender}.{}", verb.fingerprint());
        let text = verb.as_send().map(|(_, text)| text.to_owned()).unwrap_or_default();
        if engine.cx.ledger.has_action(&mark)? {
            return Ok(());
        }
        let was_lost = engine.cx.ledger.has_action(&lost_mark(sender, &verb.fingerprint()))?;
        let carry_out = |engine: &mut Engine| match was_lost {
            true => refuse(
                Code::WrongState,
                "It was reported as lost, and has turned up again.",
                "Send it again if you have not.",
            ),
            false => carry_out_stored(engine, Party::Terminal(sender), verb, stored_at),
        };
        let refusal = match engine.atomically(carry_out)? {
            // It stays on its host, to be forwarded again.
            Err(refusal) if refusal.code == Code::Ledger => return Err(refusal.into()),
            Err(refusal) if refusal.code != Code::AlreadyDone => refusal,
            _ => return Ok(()),
        };
        let Engine { cx, delivery, .. } = engine;
        cx.ledger.add_action(&mark)?;
        let event = format!(
            "What {} sent while its host was cut off was refused. {}",
            terminal.address, refusal.cause
        );
        terminals::log(cx, sender, "returned", &event)?;
        Ok(sending::post_note(
            cx,
            delivery,
            sender,
            notice::returned(&refusal, &text),
            Some(Notice::Returned),
        )?)
    }
}

/// What a host stored and cannot read any more. Its sender was told not to send it again.
#[derive(Clone)]
pub struct ReportLost {
    pub host: String,
    pub sender: TerminalId,
    pub fingerprint: String,
}

impl Operation for ReportLost {
    type Output = ();

    fn run(self, Engine { cx, delivery, .. }: &mut Engine) -> Outcome<Self::Output> {
        let Self { host, sender, fingerprint } = self;
        let mark = lost_mark(sender, &fingerprint);
        let terminal = cx.ledger.terminal(sender)?.filter(|it| it.host() == Some(&host) && !it.is_removed);
        let (Some(terminal), false) = (terminal, cx.ledger.has_action(&mark)?) else { return Ok(()) };
        cx.ledger.add_action(&mark)?;
        let event = format!(
            "Something that {} sent while its host was cut off has been lost there.",
            terminal.address
        );
        terminals::log(cx, sender, "returned", &event)?;
        Ok(sending::post_note(cx, delivery, sender, notice::LOST_ON_HOST.to_owned(), Some(Notice::Returned))?)
    }
}

fn lost_mark(sender: TerminalId, fingerprint: &str) -> String {
    format!("{sender}.lost.{fingerprint:.32}")
}

fn carry_out_stored(
    Engine { cx, delivery, .. }: &mut Engine,
    sender: Party,
    verb: Verb,
    stored_at: i64,
) -> Outcome<()> {
    sending::check_names_stand(cx, sender, &verb, stored_at)?;
    match verb {
        Verb::Send(draft) => sending::send(cx, delivery, sender, draft).map(drop),
        Verb::FanOut(fan_out) => sending::fan_out(cx, delivery, sender, fan_out).map(drop),
        Verb::Share(sharing) => sending::share(cx, delivery, sender, sharing).map(drop),
        Verb::Delegate(delegation) => team::delegate(cx, delivery, sender, delegation).map(drop),
        Verb::Printed { ids } => Ok(inbox::mark_printed(cx, delivery, sender, &ids)?),
        _ => Ok(()),
    }
}
