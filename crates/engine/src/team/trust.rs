//! What the person has approved of the files that an agent can write.

use std::collections::BTreeMap;

use tieline_protocol::Content;

use crate::Context;
use crate::ledger::{self, Kept};

fn digests(cx: &Context) -> ledger::Result<BTreeMap<String, String>> {
    Ok(cx.ledger.kept(Kept::Trusted)?.unwrap_or_default())
}

pub fn is_trusted(cx: &Context, Content { subject, digest }: &Content) -> ledger::Result<bool> {
    Ok(digests(cx)?.get(subject) == Some(digest))
}

/// Under any name, as before a file was moved.
pub fn is_familiar(cx: &Context, content: &Content) -> ledger::Result<bool> {
    Ok(digests(cx)?.values().any(|digest| *digest == content.digest))
}

/// It takes the place of what was approved before, so that no agent can bring that back.
pub fn trust(cx: &mut Context, Content { subject, digest }: Content) -> ledger::Result<()> {
    let mut digests = digests(cx)?;
    digests.insert(subject, digest);
    cx.ledger.keep(Kept::Trusted, &digests)
}
