//! OSC 7501, by which a program reports what it is doing.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::escape::Sequence;
use crate::screen::Status;

pub const CODE: &str = "7501";

/// Bounds a program that invents ids without end. Agents use two or three.
const MOST_REPORTS: usize = 64;

/// Reports are in every view. A multiple of four, so that base64 that is cut here still decodes.
const LONGEST_FIELD: usize = 4096;

#[derive(Default)]
pub struct Reports {
    by_id: BTreeMap<String, Report>,
    /// The process group that the next reports are taken to come from.
    pub author: Option<u32>,
}

struct Report {
    status: Status,
    author: Option<u32>,
}

impl Reports {
    pub fn follow(&mut self, sequence: Sequence) {
        match sequence {
            Sequence::Osc(osc) if osc.code == CODE => self.take(osc.body),
            Sequence::Other(b"c") => self.by_id.clear(),
            _ => {}
        }
    }

    /// A report replaces the one with its id. `clear` removes that one and those below it
    /// (`startup/trust` is below `startup`), and with no id all of them.
    fn take(&mut self, body: &str) {
        let reports = &mut self.by_id;
        let field = |name: &str| {
            let value = body.split(':').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
            Some(&value[..value.floor_char_boundary(LONGEST_FIELD)])
        };
        let id = field("id").unwrap_or_default();
        match field("state") {
            None => {}
            Some("clear") if id.is_empty() => reports.clear(),
            Some("clear") => reports.retain(|other, _| other != id && !other.starts_with(&format!("{id}/"))),
            Some(state) => {
                if reports.len() == MOST_REPORTS && !reports.contains_key(id) {
                    reports.pop_last();
                }
                let message = field("msg")
                    .and_then(|encoded| STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).ok())
                    .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
                let status =
                    Status { state: state.to_owned(), kind: field("kind").map(str::to_owned), message };
                reports.insert(id.to_owned(), Report { status, author: self.author });
            }
        }
    }

    pub fn statuses(&self) -> BTreeMap<String, Status> {
        self.by_id.iter().map(|(id, report)| (id.clone(), report.status.clone())).collect()
    }

    /// Forgets the reports whose author has ended. False if there were none.
    pub fn forget(&mut self, has_ended: impl Fn(u32) -> bool) -> bool {
        self.by_id.extract_if(.., |_, report| report.author.is_some_and(&has_ended)).count() > 0
    }
}
