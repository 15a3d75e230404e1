//! A send that a host stored names its receivers, and by the time that it arrives a name may mean another terminal.

use tieline_core::text::harmless_line;
use tieline_core::{Code, Party, TerminalId};
use tieline_protocol::Verb;

use super::sent_with;
use crate::{Context, Outcome, refuse, terminals};

/// `stored_at` is in Unix milliseconds.
pub fn check_names_stand(cx: &Context, sender: Party, verb: &Verb, stored_at: i64) -> Outcome<()> {
    let Some((key, _)) = verb.as_send() else { return Ok(()) };
    if !sent_with(cx, sender, key)?.is_empty() {
        return Ok(());
    }
    for target in verb.targets().filter(|it| it.parse::<TerminalId>().is_err()) {
        // The send itself refuses what names nobody.
        let Ok(terminal) = terminals::resolve(cx, sender, target) else { continue };
        let address = &terminal.address;
        let is_bare = !target.contains('/');
        if cx.ledger.was_named_since(address.id, stored_at)?
            || (is_bare && cx.ledger.has_namesake_left_since(address, stored_at)?)
        {
            let cause = format!(
                "`{}` now means {address}, and may have meant another terminal then.",
                harmless_line(target)
            );
            return refuse(Code::AmbiguousTarget, cause, "Send it again if it is for that terminal.");
        }
    }
    Ok(())
}
