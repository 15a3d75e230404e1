//! Reading a peer's conversation or screen.

use tieline_agents::{Excerpt, Utterance, Voice};
use tieline_core::{Code, Party, Refusal, TerminalId};
use tieline_terminal::screen::Screen;

use crate::api::{Reading, Remark, Source, Topic};
use crate::blocking::blocking;
use crate::engine::commands::Answer;
use crate::engine::{Engine, Outcome};
use crate::ledger::Subject;
use crate::machine::Job;
use crate::{keepers, ledger, secrets};

/// The reader pays for every byte, and some agents cut a longer tool result.
const READING_LIMIT: usize = 12 * 1024;

impl Engine {
    pub(crate) fn read(
        &mut self,
        reader: Party,
        target: &str,
        source: Source,
        since: Option<String>,
    ) -> Outcome<Answer> {
        let peer = self.resolve_open(reader, target)?;
        self.check_reader(reader, peer, source)?;
        let seat = self.open_seat(peer)?;
        let terminal = seat.terminal.address.to_string();
        let has_transcript =
            |kind: &str| self.files.contracts.get(kind).is_some_and(|it| it.has_transcript());
        let agent = match (source, seat.running_agent().filter(|agent| has_transcript(&agent.kind))) {
            _ if seat.is_cut_off => return Err(keepers::cut_off(&self.terminal_view(&seat.terminal)).into()),
            (Source::Screen, _) => None,
            (Source::Transcript, None) => {
                let cause = format!("What runs in {terminal} keeps no transcript that Tieline can read.");
                return Err(Refusal::new(Code::NoTranscript, cause, "Read its screen, with --screen.").into());
            }
            (Source::Transcript, agent) => agent,
        };
        let (hub, home, view) = (self.inbox.clone(), self.home.clone(), self.terminal_view(&seat.terminal));
        let machine = seat.machine.clone();
        Ok(Answer::task(async move {
            let reading = match agent {
                Some(agent) => {
                    let excerpt =
                        machine.ask(Job::ReadTranscript { agent, since, limit: READING_LIMIT }).await?;
                    blocking(move || masked(terminal, excerpt)).await
                }
                None => {
                    let screen = keepers::look(&home, &view).await?;
                    blocking(move || read_screen(terminal, &screen, since)).await
                }
            };
            let release = move |engine: &mut Engine| {
                // The grant may have been revoked meanwhile.
                engine.check_reader(reader, peer, source)?;
                Ok(engine.log_reading(reader, peer, source)?)
            };
            hub.change(release).await.map(|()| reading)
        }))
    }

    fn log_reading(&self, reader: Party, peer: TerminalId, source: Source) -> ledger::Result<()> {
        let Party::Terminal(id) = reader else { return Ok(()) };
        let text = format!(
            "{} read the {source} of {}.",
            self.name_of(reader)?,
            self.name_of(Party::Terminal(peer))?
        );
        self.ledger.log(Topic::Link, Subject::Link(self.link(id, peer)?.id), "read", &text)
    }

    fn check_reader(&self, reader: Party, peer: TerminalId, source: Source) -> Outcome<()> {
        let Party::Terminal(reader) = reader else { return Ok(()) };
        let (link, needed) = (self.link(reader, peer)?, source.permission());
        self.check_not_quarantined(&link)?;
        if link.granted.contains(needed) {
            return Ok(());
        }
        let ask = format!("Ask for it with `link request {} --for {needed}`.", link.to);
        let (cause, next) = if link.requested.contains(needed) {
            (
                "has yet to grant",
                "It is in their Needs you. Meanwhile, ask that agent with `link send`.".to_owned(),
            )
        } else if link.withheld.contains(needed) {
            ("has withheld or revoked", ask)
        } else {
            ("has not granted", ask)
        };
        let cause = format!(
            "The person {cause} your `{needed}` permission for {}.",
            self.name_of(Party::Terminal(link.to))?
        );
        Err(Refusal::new(Code::NotPermitted, cause, next).into())
    }
}

fn read_screen(terminal: String, screen: &Screen, since: Option<String>) -> Reading {
    let (source, text) = (Source::Screen, secrets::mask_screen(screen));
    let cursor = blake3::hash(text.as_bytes()).to_hex()[..16].to_owned();
    let is_new = since.as_ref() != Some(&cursor);
    let entries = is_new.then(|| Remark { role: source.to_string(), text }).into_iter().collect();
    Reading { terminal, source, entries, omitted: false, cursor }
}

fn masked(terminal: String, Excerpt { entries, cursor, omitted }: Excerpt) -> Reading {
    let masked = |it: Utterance| Remark { role: role(it.role).to_owned(), text: secrets::mask(&it.text) };
    Reading {
        terminal,
        source: Source::Transcript,
        entries: entries.into_iter().map(masked).collect(),
        omitted,
        cursor,
    }
}

fn role(voice: Voice) -> &'static str {
    match voice {
        Voice::Prompt => "user",
        Voice::Assistant => "assistant",
        Voice::ToolCall => "tool_call",
        Voice::ToolResult => "tool_result",
    }
}
