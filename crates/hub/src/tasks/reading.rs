//! Reading a peer's conversation or screen, and an artifact's copy.

use std::{fs, io};

use tieline_agents::{Excerpt, Utterance, Voice};
use tieline_core::{Code, Refusal, secrets};
use tieline_engine::requests::{ReadPlan, StoredArtifact};
use tieline_machine::{blocking, keepers};
use tieline_protocol::{Bytes, Job, Reading, Remark, Source};
use tieline_terminal::screen::Screen;

use crate::calls::Finish;
use crate::hub::Hub;

/// The reader pays for every byte, and some agents cut a longer tool result.
const READING_LIMIT: usize = 12 * 1024;

impl Finish<Reading> for ReadPlan {
    async fn finish(self, hub: &Hub) -> Result<Reading, Refusal> {
        let (Self { peer, agent, since, release }, limit) = (self, READING_LIMIT);
        let terminal = peer.address();
        let reading = match agent {
            Some(agent) => {
                let excerpt =
                    hub.job(peer.host.as_deref(), Job::ReadTranscript { agent, since, limit }).await?;
                blocking(move || masked(terminal, excerpt)).await
            }
            None => {
                let screen = keepers::look(hub.home(), &peer).await?;
                blocking(move || read_screen(terminal, &screen, since)).await
            }
        };
        hub.run(release).await.map(|()| reading)
    }
}

impl Finish<Bytes> for StoredArtifact {
    async fn finish(self, _: &Hub) -> Result<Bytes, Refusal> {
        let id = self.message;
        let path = self.path.clone();
        let unreadable =
            |cause: &dyn std::fmt::Display| format!("{} cannot be read: {cause}.", self.path.display());
        let (code, cause) = match blocking(move || fs::read(path)).await {
            Ok(bytes) if self.is_as_shared(&bytes) => return Ok(Bytes(bytes)),
            Ok(_) => (Code::Io, unreadable(&"it is no longer as it was shared")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => (
                Code::Expired,
                format!("The artifact of {id} has expired under `retention.file_days`, or was deleted."),
            ),
            Err(error) => (Code::Io, unreadable(&error)),
        };
        Err(Refusal::new(code, cause, "Ask for it to be shared again."))
    }
}

fn read_screen(terminal: String, screen: &Screen, since: Option<String>) -> Reading {
    let source = Source::Screen;
    let text = secrets::mask(&screen.text());
    let cursor = blake3::hash(text.as_bytes()).to_hex()[..16].to_owned();
    let is_new = since.as_ref() != Some(&cursor);
    let entries = is_new.then(|| Remark { role: source.to_string(), text }).into_iter().collect();
    Reading { terminal, source, entries, omitted: false, missing: false, cursor }
}

fn masked(terminal: String, Excerpt { entries, cursor, omitted, missing }: Excerpt) -> Reading {
    let masked = |it: Utterance| Remark { role: role(it.role).to_owned(), text: secrets::mask(&it.text) };
    Reading {
        terminal,
        source: Source::Transcript,
        entries: entries.into_iter().map(masked).collect(),
        omitted,
        missing,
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
