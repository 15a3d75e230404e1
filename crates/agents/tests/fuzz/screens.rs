//! Screen rules, and the recordings that they read.

use std::fs;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde::Deserialize;
use tieline_agents::screen::Rules;
use tieline_agents::screen::recording::{ParseError, parse, write};
use tieline_core::Stance;
use tieline_terminal::screen::Screen;
use tieline_testkit::fuzz::{check, damage, damaged, edit};

use crate::support::load;
use crate::{built_in, edited_table, kinds};

fn recordings(kind: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("screens").join(kind);
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

/// A guard can rest on the rows, `doctor` tells the same story, and no dialog passes for idle.
fn assert_sound(rules: &Rules, screen: &Screen) {
    let (reading, findings) = (rules.read(screen), rules.explain(screen));
    let has = |table: &str| findings.iter().any(|found| found.matched && found.rule.starts_with(table));
    assert!(reading.rows.end <= screen.rows.len());
    assert_eq!(matches!(reading.stance, Stance::Dialog { .. }), has("dialog"));
    if let Stance::Idle(_) = reading.stance {
        assert!(reading.rows.contains(&usize::from(screen.cursor.row)) && screen.modes.bracketed_paste);
        assert!(has("composer") && has("idle") && !has("working") && !has("view"));
    }
}

#[test]
fn spoiled_rules_are_refused_or_read_a_screen_soundly() {
    check(24, (select(kinds()), vec(edit(), 1..3), vec(any::<Index>(), 4)), |(kind, edits, chosen)| {
        if let Ok(rules) = Rules::deserialize(edited_table(&built_in(&kind)["screen"], &edits)) {
            let recordings = recordings(&kind);
            chosen
                .iter()
                .for_each(|one| assert_sound(&rules, &parse(one.get::<String>(&recordings)).unwrap()));
        }
    });
}

#[test]
fn a_spoiled_recording_is_refused_at_its_line_or_is_a_screen_like_any_other() {
    let contracts = load(&[]).0;
    check(192, (select(kinds()), any::<Index>(), vec(damage(), 1..4)), |(kind, one, damages)| {
        let text = damaged(one.get(&recordings(&kind)).as_str(), &damages);
        let text = String::from_utf8_lossy(&text);
        match parse(&text) {
            Ok(screen) => {
                assert_sound(&contracts.get(&kind).unwrap().screen, &screen);
                let written = write(&screen);
                assert_eq!(parse(&written).map(|again| write(&again)), Ok(written));
            }
            Err(ParseError::Line { number, line }) => {
                assert!(text.lines().nth(number - 1).unwrap().ends_with(&line));
            }
            Err(ParseError::NoSize) => assert!(!text.contains("\nsize: ")),
        }
    });
}
