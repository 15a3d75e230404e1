//! Contract files, less their screen rules.

use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use tieline_agents::{Contract, Contracts, Setup};
use tieline_testkit::fuzz::{check, damage, damaged, edit};

use crate::support::{Scratch, command};
use crate::{built_in, edited_table, kinds};

#[test]
fn a_spoiled_contract_either_works_or_is_refused_by_name_and_line() {
    let damages = prop_oneof![3 => Just(Vec::new()), 1 => vec(damage(), 1..3)];
    check(64, (select(kinds()), vec(edit(), 0..3), damages), |(kind, edits, damages)| {
        let mut contract = built_in(&kind);
        contract["screen"] = json!({ "composer": [], "idle": [], "empty": [] });
        let mut contract = edited_table(&contract, &edits);
        // A spoiled name could lead anywhere on this machine.
        contract.get_mut("launch").and_then(|launch| launch.as_object_mut()?.remove("files"));
        let text = damaged(toml::to_string(&contract).unwrap(), &damages);
        let folder = Scratch::new();
        let file = folder.path.join("spoiled.toml");
        fs::write(&file, &text).unwrap();

        let (contracts, errors) = Contracts::load(&folder.path);
        match (contracts.get("spoiled"), &errors[..]) {
            (Some(contract), []) => launch(contract, &kind, &folder),
            (None, [error]) => {
                assert!(error.to_string().starts_with(file.to_str().unwrap()) && !error.cause.is_empty());
                let lines = text.split(|&byte| byte == b'\n').count();
                assert_eq!(
                    error.line.is_some_and(|line| line <= lines),
                    str::from_utf8(&text).is_ok(),
                    "{error}"
                );
            }
            (_, errors) => panic!("it was neither loaded nor refused: {errors:?}"),
        }
    });
}

/// Whatever the contract says, the person's prompt and variables reach the agent.
fn launch(contract: &Contract, program: &str, folder: &Scratch) {
    let typed = command(&format!("{program} --model big -c key=1 -- 'fix @it'"));
    let (path, environment) = (&*folder.path, [("HOME".into(), folder.path.clone().into())]);
    let setup = Setup {
        command: &typed,
        folder: path,
        environment: &environment,
        briefing: "Be \"kind\".",
        verbs: &path.join("tieline-agent"),
        files: path,
        spool: path,
    };
    let prepared = contract.prepare(setup).unwrap();
    assert!(prepared.command.contains(&"fix @it".into()) && prepared.environment.contains(&environment[0]));
    assert!(contract.with_model(typed.clone(), "small").is_none_or(|it| it.last() == typed.last()));
    assert!(contract.restart_command(&typed, Some("id")).is_none_or(|it| !it.contains(&"fix @it".into())));
}
