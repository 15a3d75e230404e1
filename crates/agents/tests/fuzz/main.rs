//! Spoiled copies of the real contracts, transcripts and recordings.

mod contracts;
mod screens;
#[path = "../support/mod.rs"]
mod support;
mod transcripts;

use serde_json::Value;
use tieline_agents::Contracts;
use tieline_testkit::fuzz::{Edit, edited, remove_nulls};

fn built_in(kind: &str) -> Value {
    toml::from_str(Contracts::built_in_source(kind).unwrap()).unwrap()
}

fn kinds() -> Vec<String> {
    support::load(&[]).0.kinds().map(str::to_owned).collect()
}

fn edited_table(table: &Value, edits: &[Edit]) -> Value {
    let mut table = edited(table, edits);
    remove_nulls(&mut table);
    table
}
