//! The latest part of a conversation, for a peer to read.

use std::io;

use serde::{Deserialize, Serialize};

use super::entries::Utterance;

/// Ends an utterance of which only the start fits.
const CUT_MARK: &str = " […]";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// Oldest first.
    pub entries: Vec<Utterance>,
    /// Given to the next reading, it leaves out all up to here.
    pub cursor: String,
    /// Something since the cursor, or since the start, was left out or cut short.
    pub omitted: bool,
    /// The conversation was not found, because it has not begun or its file is gone.
    #[serde(default)]
    pub missing: bool,
}

/// A position in one conversation. It only ever filters the current one, and names no file.
pub(super) struct Cursor {
    conversation: String,
    pub position: u64,
}

/// What a conversation holds after some position, as far back as one look reaches.
#[derive(Default)]
pub(super) struct Stretch {
    pub utterances: Vec<Utterance>,
    pub end: u64,
    pub is_partial: bool,
}

impl Cursor {
    /// The start of `conversation`, unless `given` is a cursor into it.
    pub fn within(conversation: &[u8], given: Option<&str>) -> io::Result<Cursor> {
        let conversation = blake3::hash(conversation).to_hex()[..8].to_owned();
        let Some(given) = given else { return Ok(Cursor { conversation, position: 0 }) };
        let parts =
            given.split_once('-').and_then(|(theirs, position)| Some((theirs, position.parse().ok()?)));
        let (theirs, position) = parts.ok_or_else(|| {
            io::Error::new(io::ErrorKind::InvalidInput, "the cursor is not one that a reading gave")
        })?;
        Ok(Cursor { position: if theirs == conversation { position } else { 0 }, conversation })
    }
}

impl Stretch {
    /// The latest utterances whose texts fit in `limit` bytes. The oldest of them may lose its end.
    pub fn excerpt(self, cursor: &Cursor, limit: usize) -> Excerpt {
        let mut entries = Vec::new();
        let mut room = limit;
        let mut omitted = self.is_partial;
        for Utterance { role, text } in self.utterances.into_iter().rev() {
            let Some(left) = room.checked_sub(text.len()) else {
                entries.extend(start_of(&text, room).map(|text| Utterance { role, text }));
                omitted = true;
                break;
            };
            entries.push(Utterance { role, text });
            room = left;
        }
        entries.reverse();
        Excerpt { entries, cursor: format!("{}-{}", cursor.conversation, self.end), omitted, missing: false }
    }
}

/// Never ends inside a run of visible ASCII: half a secret would no longer look like one.
fn start_of(text: &str, room: usize) -> Option<String> {
    let fitting = &text[..text.floor_char_boundary(room.checked_sub(CUT_MARK.len())?)];
    let start = fitting.trim_end_matches(|letter: char| letter.is_ascii_graphic()).trim_end();
    (!start.is_empty() || fitting.len() > CUT_MARK.len()).then(|| format!("{start}{CUT_MARK}"))
}
