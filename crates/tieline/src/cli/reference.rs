//! Keeps `docs/commands.md` the same as the grammar.

use std::collections::{BTreeMap, HashMap};
use std::{env, fs};

use clap::{Arg, Command, CommandFactory};

use super::ForPerson;
use super::help::{JOBS, command_of};

const PATH: &str = "../../docs/commands.md";
const HEADING: &str = "# Commands

<!-- Generated from crates/tieline/src/cli by `UPDATE=1 cargo test -p tieline --bin tieline`. -->

Every command also takes `--help` and `--json`. Agents have only `whoami`, `link` and `mcp`, which they run as
`tieline-agent`. [Command line](command-line.md) has the exit statuses and the JSON.
";

/// Each line that explains an argument, with the first command that has it.
type Explained = HashMap<String, String>;

#[test]
fn the_reference_is_current() {
    let mut grammar = ForPerson::command();
    grammar.build();
    let mut text = HEADING.to_owned();
    let mut explained = Explained::new();
    for (job, examples) in JOBS {
        text += &format!("\n## {job}\n\n");
        for name in examples.iter().map(|example| command_of(example)) {
            text += &entry(name, grammar.find_subcommand(name).unwrap(), &mut explained);
        }
    }
    if env::var_os("UPDATE").is_some() {
        fs::write(PATH, &text).unwrap();
    }
    assert!(fs::read_to_string(PATH).unwrap() == text, "run `UPDATE=1 cargo test -p tieline --bin tieline`");
}

fn entry(name: &str, command: &Command, explained: &mut Explained) -> String {
    if command.has_subcommands() {
        let own = command.get_subcommands().filter(|it| it.get_name() != "help");
        return own.map(|it| entry(&format!("{name} {}", it.get_name()), it, explained)).collect();
    }
    let is_shown = |it: &&Arg| !it.is_hide_set() && !["help", "json"].contains(&it.get_id().as_str());
    let operands: String = command.get_positionals().map(|it| format!(" {it}")).collect();
    let about = command.get_about().expect("every command is explained");
    let mut text = format!("- **`{name}{operands}`**: {about}.\n");
    let mut repeats = BTreeMap::<String, Vec<String>>::new();
    for argument in command.get_arguments().filter(is_shown) {
        let Some(line) = detail(argument) else { continue };
        match explained.entry(line.clone()).or_insert_with(|| name.to_owned()) {
            first if first == name => text += &line,
            first => repeats.entry(first.clone()).or_default().push(format!("`{argument}`")),
        }
    }
    for (first, arguments) in repeats {
        text += &format!("  - {}: As for `{first}`.\n", arguments.join(", "));
    }
    text
}

/// `None` for an operand that its name explains.
fn detail(argument: &Arg) -> Option<String> {
    let mut sentences = Vec::from_iter(argument.get_help().map(ToString::to_string));
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values();
        let choices: Vec<_> = choices.iter().map(|it| format!("`{}`", it.get_name())).collect();
        if !choices.is_empty() {
            sentences.push(format!("One of {}", choices.join(", ")));
        }
        if argument.get_value_delimiter() == Some(',') {
            sentences.push("Commas separate several".to_owned());
        }
        if let [default] = argument.get_default_values() {
            sentences.push(format!("The default is `{}`", default.display()));
        }
    }
    (!sentences.is_empty()).then(|| format!("  - `{argument}`: {}.\n", sentences.join(". ")))
}
