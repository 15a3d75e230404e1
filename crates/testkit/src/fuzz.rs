//! Fuzzing by spoiling real input, which gets further into a parser than random bytes do.

use std::fmt::Debug;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};
use serde_json::{Value, json};

/// Each means something in JSON, TOML, JSONPath, a regular expression, a glob or a terminal.
const TOKENS: &[&str] = &[
    "",
    " ",
    "\n",
    "\r\n",
    "\0",
    "\"",
    "'",
    "\\",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "[?@",
    "|",
    "*",
    "?",
    "^",
    "$",
    "${",
    "${folder}",
    "-",
    "=",
    ",",
    ".",
    "/",
    "0",
    "9",
    "65535",
    "é",
    "語",
    "\u{301}",
    "👩‍💻",
    "\u{feff}",
    "\x1b[2J",
];

/// Enough to make a failure readable, where one case may take a tenth of a second.
const SHRINKS: u32 = 200;

/// Checks `property` on the same `cases` every time. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` choose others.
#[track_caller]
pub fn check<Input: Debug>(cases: u32, inputs: impl Strategy<Value = Input>, property: impl Fn(Input)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: SHRINKS,
        ..Config::default()
    };
    let outcome = TestRunner::new(contextualize_config(config)).run(&inputs, |input| {
        property(input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// A change to some bytes of a text.
#[derive(Clone, Debug)]
pub struct Damage {
    at: Index,
    removed: usize,
    inserted: Vec<u8>,
}

/// A change to one value of a document, which leaves it well formed.
#[derive(Clone, Debug)]
pub struct Edit(Index, Change);

#[derive(Clone, Debug)]
enum Change {
    Remove,
    Become(Value),
    /// Another value of the same document.
    Copy(Index),
    Wrap,
    /// Applies to a string, as which any other value is spelled first.
    Damage(Damage),
}

pub fn damage() -> impl Strategy<Value = Damage> + Clone {
    let times = prop_oneof![8 => Just(1), 1 => 2..40_usize, 1 => Just(5000)];
    let token = (select(TOKENS), times).prop_map(|(token, times)| token.repeat(times).into_bytes());
    let inserted = prop_oneof![4 => token, 1 => vec(any::<u8>(), 0..4)];
    let removed = prop_oneof![Just(0), 0..4_usize, 0..40_usize];
    (any::<Index>(), removed, inserted).prop_map(|(at, removed, inserted)| Damage { at, removed, inserted })
}

pub fn edit() -> impl Strategy<Value = Edit> + Clone {
    let odd = json!([null, true, false, 0, -1, 0.5, u32::MAX, i64::MAX, u64::MAX, "", [], {}]);
    let change = prop_oneof![
        2 => Just(Change::Remove),
        2 => select(odd.as_array().expect("a list").clone()).prop_map(Change::Become),
        3 => any::<Index>().prop_map(Change::Copy),
        1 => Just(Change::Wrap),
        4 => damage().prop_map(Change::Damage),
    ];
    (any::<Index>(), change).prop_map(|(at, change)| Edit(at, change))
}

pub fn damaged(text: impl Into<Vec<u8>>, damages: &[Damage]) -> Vec<u8> {
    damages.iter().fold(text.into(), |mut bytes, Damage { at, removed, inserted }| {
        let start = at.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + removed), inserted.iter().copied());
        bytes
    })
}

pub fn edited(document: &Value, edits: &[Edit]) -> Value {
    let mut document = document.clone();
    for Edit(at, change) in edits {
        let places = pointers_within(&document);
        if places.is_empty() {
            break;
        }
        let value_at =
            |index: &Index| document.pointer(index.get::<String>(&places)).expect("a listed place");
        let new = match change {
            Change::Remove => Value::Null,
            Change::Become(value) => value.clone(),
            Change::Copy(other) => value_at(other).clone(),
            Change::Wrap => json!([value_at(at)]),
            Change::Damage(damage) => {
                let text = value_at(at).as_str().map_or_else(|| value_at(at).to_string(), str::to_owned);
                String::from_utf8_lossy(&damaged(text, std::slice::from_ref(damage))).into()
            }
        };
        *document.pointer_mut(at.get::<String>(&places)).expect("a listed place") = new;
        if matches!(change, Change::Remove) {
            remove_nulls(&mut document);
        }
    }
    document
}

/// TOML has none.
pub fn remove_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(remove_nulls);
        }
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(remove_nulls);
        }
        _ => {}
    }
}

fn pointers_within(value: &Value) -> Vec<String> {
    let escaped = |key: &str| key.replace('~', "~0").replace('/', "~1");
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (escaped(key), field)).collect(),
        _ => Vec::new(),
    };
    let with_own = |(key, child): (String, &Value)| {
        [String::new()]
            .into_iter()
            .chain(pointers_within(child))
            .map(|rest| format!("/{key}{rest}"))
            .collect::<Vec<_>>()
    };
    children.into_iter().flat_map(with_own).collect()
}
