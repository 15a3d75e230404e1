//! Knows a text again by its lines, without storing them.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

/// In bytes. A shorter line, such as a brace or a version, is in many a file by chance.
const SHORTEST: usize = 8;
/// Those with the lowest hashes are kept, which is a fair sample.
const MOST_KEPT: usize = 200;

/// The hash of each line, with its length.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Lines(BTreeMap<u64, usize>);

#[derive(Clone, Copy)]
pub(in crate::artifact) enum Share {
    Most,
    All,
}

/// The lines of a text, by their hashes.
pub(super) struct Text<'a>(HashMap<u64, &'a str>);

impl<'a> Text<'a> {
    pub fn new(text: &'a str) -> Self {
        let hash = |line: &str| {
            u64::from_le_bytes(
                *blake3::hash(line.as_bytes()).as_bytes().first_chunk().expect("it has 32 bytes"),
            )
        };
        Self(text.lines().map(str::trim).filter(|it| it.len() >= SHORTEST).map(|it| (hash(it), it)).collect())
    }
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let all: BTreeMap<u64, usize> =
            Text::new(text).0.into_iter().map(|(hash, it)| (hash, it.len())).collect();
        Self(all.into_iter().take(MOST_KEPT).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whatever holds most of these would be known by the `later` ones too.
    pub fn is_like(&self, later: &Self) -> bool {
        let kept = self.0.keys().filter(|hash| later.0.contains_key(hash)).count();
        self.is_empty() || 4 * kept > 3 * self.0.len().max(later.0.len())
    }

    /// Those that the text has, if they make up that share. Length counts, since secrets are long and settings short.
    pub fn found_in<'a>(&self, text: &Text<'a>, share: Share) -> Vec<&'a str> {
        let shared: Vec<&str> = self.0.keys().filter_map(|hash| text.0.get(hash).copied()).collect();
        let is_enough = match share {
            Share::Most => {
                2 * shared.iter().map(|it| it.len()).sum::<usize>() > self.0.values().sum::<usize>()
            }
            Share::All => shared.len() == self.0.len(),
        };
        if is_enough { shared } else { Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_known_by_the_greater_part_of_its_bytes_in_any_order_and_indentation() {
        let lines = Lines::of("PORT=3000\nDEBUG=true\n}\nCUSTOMER=Northern Freight Limited\n");
        let found = |text| lines.found_in(&Text::new(text), Share::Most).len();
        assert_eq!(found("# Notes\r\n  CUSTOMER=Northern Freight Limited\r\nPORT=3000\r\n}"), 2);
        assert_eq!(found("PORT=3000\nDEBUG=true\n}\nCUSTOMER=\n"), 0);
    }

    #[test]
    fn a_long_text_is_known_by_a_sample() {
        let rows = |count| (0..count).map(|row| format!("customer {row:05}\n")).collect::<String>();
        let lines = Lines::of(&rows(5000));
        assert!(!lines.found_in(&Text::new(&rows(4000)), Share::Most).is_empty());
        assert!(lines.found_in(&Text::new(&rows(1000)), Share::Most).is_empty());
    }
}
