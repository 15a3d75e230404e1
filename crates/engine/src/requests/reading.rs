//! Reading a peer's conversation or screen, an artifact, and the history.

use std::path::PathBuf;

use tieline_core::{Code, MessageId, Party, TerminalId};
use tieline_protocol::{ActivityPage, Agent, Conversation, LogEntry, Source, TerminalView, Topic, verb};

use crate::ledger::Subject;
use crate::terminals::address_of;
use crate::{Context, Engine, Handle, Operation, Outcome, links, messages, refuse, team, terminals};

pub struct ReadPlan {
    pub peer: TerminalView,
    /// The agent whose transcript is read. With none, the screen is.
    pub agent: Option<Agent>,
    pub since: Option<String>,
    /// It must succeed before the reader is given anything.
    pub release: ReleaseReading,
}

impl Handle for verb::Read {
    type Output = ReadPlan;

    fn handle(self, engine: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let open = terminals::resolve_open(&engine.cx, caller, &self.target)?;
        let release = ReleaseReading { reader: caller, peer: open.id(), source: self.source };
        release.check(&engine.cx)?;
        let peer = engine.views().terminal(&open.record);
        peer.check_reachable()?;
        let has_transcript = |agent: &Agent| {
            engine.cx.contracts().get(&agent.kind).is_some_and(|it| it.has_readable_transcript())
        };
        let agent = match (self.source, open.running_agent().filter(has_transcript)) {
            (Source::Screen, _) => None,
            (Source::Transcript, None) => {
                let cause =
                    format!("What runs in {} keeps no transcript that Tieline can read.", peer.address());
                return refuse(Code::NoTranscript, cause, "Read its screen, with --screen.");
            }
            (Source::Transcript, agent) => agent,
        };
        Ok(ReadPlan { peer, agent, since: self.since, release })
    }
}

/// Logs a reading, unless its grant has been revoked while it was being made.
pub struct ReleaseReading {
    reader: Party,
    peer: TerminalId,
    source: Source,
}

impl Operation for ReleaseReading {
    type Output = ();

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        self.check(cx)?;
        let Self { reader: Party::Terminal(reader), peer, source } = self else { return Ok(()) };
        let text = format!("{} read the {source} of {}.", address_of(cx, reader)?, address_of(cx, peer)?);
        let link = links::between(cx, reader, peer)?;
        Ok(cx.ledger.log(Topic::Link, Subject::Link(link.id), "read", &text)?)
    }
}

impl ReleaseReading {
    fn check(&self, cx: &Context) -> Outcome<()> {
        let Party::Terminal(reader) = self.reader else { return Ok(()) };
        let link = links::between(cx, reader, self.peer)?;
        let needed = self.source.permission();
        links::check_not_quarantined(&link)?;
        if link.granted.contains(needed) {
            return Ok(());
        }
        let ask = format!("Ask for it with `link request {} --for {needed}`.", link.to);
        let (verdict, next) = if link.requested.contains(needed) {
            ("has yet to grant", "It is in their Needs you. Meanwhile, ask that agent with `link send`.")
        } else if link.withheld.contains(needed) {
            ("has withheld or revoked", &*ask)
        } else {
            ("has not granted", &*ask)
        };
        let cause =
            format!("The person {verdict} your `{needed}` permission for {}.", address_of(cx, link.to)?);
        refuse(Code::NotPermitted, cause, next)
    }
}

pub struct StoredArtifact {
    pub message: MessageId,
    pub path: PathBuf,
    artifact: tieline_core::Artifact,
}

impl StoredArtifact {
    pub fn is_as_shared(&self, bytes: &[u8]) -> bool {
        self.artifact.describes(bytes)
    }
}

impl Handle for verb::Fetch {
    type Output = StoredArtifact;

    fn handle(self, Engine { cx, .. }: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let id = self.id;
        let message = messages::find_readable(cx, caller, self.id)?;
        if caller != Party::Person && team::has_unscreened_diff(&message) {
            let next = "Have the work's own agent send it with --diff.";
            return refuse(Code::PersonOnly, format!("The diff of {id} is for the person alone."), next);
        }
        let Some((path, artifact)) = messages::artifact_path(cx, &message).zip(message.artifact) else {
            return refuse(
                Code::WrongState,
                format!("{id} shares no artifact."),
                format!("`link show {id}` prints it."),
            );
        };
        Ok(StoredArtifact { message: id, path, artifact })
    }
}

/// Whether a message has expired, so that its artifact can go too.
pub struct HasExpired(pub MessageId);

impl Operation for HasExpired {
    type Output = bool;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        Ok(cx.ledger.message(self.0)?.is_none())
    }
}

impl Handle for verb::Log {
    type Output = Vec<LogEntry>;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        engine.views().log(self.subject.as_deref(), self.limit)
    }
}

impl Handle for verb::Activity {
    type Output = ActivityPage;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        engine.views().activity(self.query)
    }
}

impl Handle for verb::Conversation {
    type Output = Conversation;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        engine.views().conversation(self.id)
    }
}
