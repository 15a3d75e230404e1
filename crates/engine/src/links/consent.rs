//! What the person is told before they let one agent read another.

use std::collections::BTreeSet;

use tieline_core::text::harmless;
use tieline_core::{Link, Permission, Permissions, READING, TerminalId};

use crate::terminals::address_of;
use crate::{Context, ledger};

/// There are no terms unless some of `permissions` would newly let one end read the other.
pub fn terms(cx: &Context, link: &Link, permissions: Permissions) -> ledger::Result<Vec<String>> {
    let new = (permissions & READING) - link.granted;
    if new.is_empty() {
        return Ok(Vec::new());
    }
    let reader = cx.ledger.known_terminal(link.from)?;
    let peer = address_of(cx, link.to)?;
    let contract = cx.contract(reader.last_agent());
    let agent = contract.map_or("its agent", |contract| &contract.name);
    let reader = reader.address;
    let mut terms: Vec<String> = (new.iter())
        .map(|permission| match permission {
            Permission::ReadScreen => format!("{reader} will see whatever {peer} has on its screen, your drafts included."),
            _ => format!("{reader} will see the conversation of {peer}: your prompts, its answers, its commands and their output, which may hold any file that it has read."),
        })
        .collect();
    terms.push(format!("What it reads goes to the vendor of the model that {agent} uses. Well-known secret formats are masked, as a best effort."));
    let beyond = along_grants(cx, link, |link| (link.from, link.to))?;
    terms.push(if beyond.is_empty() {
        format!("{peer} itself can read no other terminal.")
    } else {
        format!("{peer} itself can read the work of {}, which may show there too.", beyond.join(", "))
    });
    let onlookers = along_grants(cx, link, |link| (link.to, link.from))?;
    if !onlookers.is_empty() {
        terms.push(format!("What {reader} reads may show in turn to {}.", onlookers.join(", ")));
    }
    Ok(terms.iter().map(|term| harmless(term)).collect())
}

/// The terminals beyond `link`, following read grants the way that `ends` runs.
fn along_grants(
    cx: &Context,
    link: &Link,
    ends: fn(&Link) -> (TerminalId, TerminalId),
) -> ledger::Result<Vec<String>> {
    let links = cx.ledger.links()?;
    let grants: Vec<_> = links.iter().filter(|link| !link.granted.is_disjoint(READING)).map(ends).collect();
    let mut reached = BTreeSet::from([link.from, link.to]);
    let mut frontier = vec![ends(link).1];
    let mut names = Vec::new();
    while let Some(current) = frontier.pop() {
        for &(_, next) in grants.iter().filter(|&&(start, next)| start == current && reached.insert(next)) {
            names.push(address_of(cx, next)?);
            frontier.push(next);
        }
    }
    Ok(names)
}
