//! OSC 7501, by which a program reports what it is doing.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::screen::Status;

pub const CODE: &str = "7501";

/// Bounds a program that invents ids without end. Agents use two or three.
const MOST_REPORTS: usize = 64;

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
    /// A report replaces the one with its id. `clear` removes that one and those below it
    /// (`startup/trust` is below `startup`), and with no id all of them.
    pub fn follow(&mut self, body: &str) {
        let reports = &mut self.by_id;
        let field = |name: &str| body.split(':').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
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

    pub fn clear(&mut self) {
        self.by_id.clear();
    }

    /// Forgets the reports whose author has ended. False if there were none.
    pub fn forget(&mut self, has_ended: impl Fn(u32) -> bool) -> bool {
        self.by_id.extract_if(.., |_, report| report.author.is_some_and(&has_ended)).count() > 0
    }
}
