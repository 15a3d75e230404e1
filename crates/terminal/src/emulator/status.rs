//! OSC 7501, by which a program reports what it is doing.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::screen::Status;

pub const CODE: &str = "7501";

/// Bounds a program that invents ids without end. Agents use two or three.
const MOST_REPORTS: usize = 64;

/// A report replaces the one with its id. `clear` removes that one and those below it
/// (`startup/trust` is below `startup`), and with no id all of them.
pub fn follow(reports: &mut BTreeMap<String, Status>, body: &str) {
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
            let status = Status { state: state.to_owned(), kind: field("kind").map(str::to_owned), message };
            reports.insert(id.to_owned(), status);
        }
    }
}
