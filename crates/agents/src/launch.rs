//! Per-launch set-up: the arguments, variables and files that brief an agent and pre-approve its verbs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use serde_json::Value;

use crate::options::{before_operands, is_one_of, words};
use crate::values::{Scope, parse_json};
use crate::{Contract, door};

pub struct Setup<'a> {
    pub command: &'a [OsString],
    pub folder: &'a Path,
    pub environment: &'a [(OsString, OsString)],
    pub briefing: &'a str,
    /// The absolute path of `tieline-agent`.
    pub verbs: &'a Path,
    /// An existing private folder of this terminal.
    pub files: &'a Path,
    /// The folder in which a sandboxed caller must be able to write.
    pub spool: &'a Path,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prepared {
    pub command: Vec<OsString>,
    /// The whole environment, not only what was added.
    pub environment: Vec<(OsString, OsString)>,
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("cannot write {}: {cause}", file.display())]
    Write { file: PathBuf, cause: io::Error },
    #[error("the variable {name} must hold a JSON object: {cause}")]
    Variable { name: String, cause: String },
    #[error("the path {} is not UTF-8, so it cannot go into the agent's settings", .0.display())]
    Path(PathBuf),
}

/// The `[launch]` table of a contract.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Launch {
    /// Subcommands and options with which the command runs as it was typed.
    except: Vec<String>,
    /// Further ones with which it shows no composer, though what a launch adds does no harm.
    batch: Vec<String>,
    verbs_by_path: bool,
    /// Added unless the person gave them: some agents refuse a flag that comes twice.
    flags: Vec<String>,
    arguments: Vec<String>,
    environment: BTreeMap<String, String>,
    json_environment: BTreeMap<String, Value>,
    files: BTreeMap<Inside, String>,
}

/// A relative path that stays inside the terminal's folder, or inside one that a placeholder names.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct Inside(String);

impl Contract {
    /// Writes this launch's files, and returns the command and environment with which to start.
    pub fn prepare(&self, setup: Setup<'_>) -> Result<Prepared, LaunchError> {
        let recognised = self.recognise.position(setup.command);
        let program_ends = recognised.map_or(setup.command.len().min(1), |at| at + 1);
        let (program, theirs) = setup.command.split_at(program_ends);
        let arguments = words(theirs);
        if recognised.is_some() && self.launch.is_exception(&arguments) {
            return Ok(Prepared { command: setup.command.to_vec(), environment: setup.environment.to_vec() });
        }

        // What `env NAME=value` sets on the way counts as the person's environment too.
        let inherited: Vec<_> =
            setup.environment.iter().cloned().chain(program.iter().filter_map(assignment)).collect();
        let given = setup.given()?;
        let scope = Scope { values: &self.values, environment: &inherited, arguments: &arguments, given };
        self.launch.write_files(&scope, setup.files)?;

        let variables = self.launch.variables(&scope)?;
        let is_ours = |name: &OsString| variables.iter().any(|(ours, _)| name == ours);
        let untouched = setup.environment.iter().filter(|(name, _)| !is_ours(name)).cloned();
        let environment = untouched.chain(variables.iter().map(|(name, value)| (name.into(), value.into())));

        let program = program.iter().filter(|word| !assignment(word).is_some_and(|(name, _)| is_ours(&name)));
        let taken: Vec<_> = scope.taken().flat_map(|option| option.find(&arguments)).collect();
        let is_kept = |at: &usize| !taken.iter().any(|given| given.words.contains(at));
        let kept: Vec<_> = (0..theirs.len()).filter(is_kept).map(|at| theirs[at].clone()).collect();
        let ours = self.launch.arguments(&scope);
        let rest = if recognised.is_some() { [ours, kept] } else { [kept, ours] };
        let command = program.cloned().chain(rest.concat());
        Ok(Prepared { command: command.collect(), environment: environment.collect() })
    }

    /// Whether a launch puts the briefing before the agent's model.
    pub fn takes_briefing(&self) -> bool {
        const MARK: &str = "${briefing";
        let Launch { arguments, environment, files, .. } = &self.launch;
        // It may also come in through one of the contract's values.
        let has_it = |it: &String| {
            it.contains(MARK) || self.fill_with(it, "briefing", MARK).is_some_and(|it| it.contains(MARK))
        };
        arguments.iter().chain(environment.values()).chain(files.values()).any(has_it)
    }

    /// Whether a person would sit in front of it, when it is started with these arguments.
    pub fn opens_a_composer(&self, arguments: &[OsString]) -> bool {
        let arguments = words(arguments);
        let only_prints = ["-h", "--help", "-V", "--version"].map(String::from);
        ![&self.launch.except[..], &self.launch.batch, &only_prints]
            .iter()
            .any(|list| has_one_of(list, &arguments))
    }

    /// How to spell `tieline-agent` so that it runs in this agent as it stands, with no prompt.
    pub fn verbs_command(&self, verbs: &Path) -> String {
        let spelling =
            if self.launch.verbs_by_path { verbs.as_os_str() } else { verbs.file_name().unwrap_or_default() };
        shell_word(Path::new(spelling))
    }
}

/// A path as one word of a shell command.
pub fn shell_word(path: &Path) -> String {
    shlex::Quoter::new().allow_nul(true).quote(&path.to_string_lossy()).expect("NUL is allowed").into_owned()
}

impl Setup<'_> {
    fn given(&self) -> Result<Vec<(String, String)>, LaunchError> {
        let mut given = vec![
            ("briefing".to_owned(), self.briefing.to_owned()),
            ("door".to_owned(), door::MODULE.to_owned()),
        ];
        given.extend(self.folder.to_str().map(|folder| ("folder".to_owned(), folder.to_owned())));
        for (name, path) in [("files", self.files), ("spool", self.spool), ("verbs", self.verbs)] {
            let text = path.to_str().ok_or_else(|| LaunchError::Path(path.to_owned()))?;
            given.push((name.to_owned(), text.to_owned()));
        }
        Ok(given)
    }
}

impl Launch {
    pub fn is_exception(&self, arguments: &[String]) -> bool {
        has_one_of(&self.except, arguments)
    }

    /// Leaves out whatever has no value, and any `--option=value` that we have added already.
    fn arguments(&self, scope: &Scope<'_>) -> Vec<OsString> {
        let theirs = before_operands(scope.arguments);
        let mut ours: Vec<_> = self.flags.iter().filter(|flag| !theirs.contains(flag)).cloned().collect();
        for word in self.arguments.iter().filter_map(|word| scope.fill(word)) {
            let is_whole_option = word.starts_with("--") && word.contains('=');
            if !is_whole_option || !ours.contains(&word) {
                ours.push(word);
            }
        }
        ours.into_iter().map(OsString::from).collect()
    }

    fn write_files(&self, scope: &Scope<'_>, folder: &Path) -> Result<(), LaunchError> {
        for (Inside(name), template) in &self.files {
            let (Some(name), Some(text)) = (scope.fill(name), scope.fill(template)) else { continue };
            let file = folder.join(name);
            let written =
                fs::create_dir_all(file.parent().unwrap_or(folder)).and_then(|()| fs::write(&file, text));
            written.map_err(|cause| LaunchError::Write { file, cause })?;
        }
        Ok(())
    }

    fn variables(&self, scope: &Scope<'_>) -> Result<Vec<(&str, String)>, LaunchError> {
        let mut variables: Vec<_> = self
            .environment
            .iter()
            .filter_map(|(name, value)| Some((name.as_str(), scope.fill(value)?)))
            .collect();
        for (name, ours) in &self.json_environment {
            let refuse = |cause: String| LaunchError::Variable { name: name.clone(), cause };
            let mut merged =
                parse_json(scope.variable(name).unwrap_or("{}")).map_err(|it| refuse(it.to_string()))?;
            if !merged.is_object() {
                return Err(refuse("it holds another kind of value".to_owned()));
            }
            add(&mut merged, ours, scope);
            variables.push((name, merged.to_string()));
        }
        Ok(variables)
    }
}

/// A word right after an option may be that option's value, and is never taken for a subcommand.
fn has_one_of(subcommands_and_options: &[String], arguments: &[String]) -> bool {
    let arguments = before_operands(arguments);
    let is_option = |at: usize| arguments[at].starts_with('-');
    let follows_option = |at: usize| at > 0 && is_option(at - 1) && !arguments[at - 1].contains('=');
    let subcommand = (0..arguments.len()).find(|&at| !is_option(at) && !follows_option(at));
    subcommand.is_some_and(|at| subcommands_and_options.contains(&arguments[at]))
        || (0..arguments.len()).any(|at| is_option(at) && is_one_of(subcommands_and_options, &arguments[at]))
}

fn assignment(word: &OsString) -> Option<(OsString, OsString)> {
    word.to_str()?.split_once('=').map(|(name, value)| (name.into(), value.into()))
}

/// Adds our keys and items after the user's. Where both have set one value, the user's stays.
fn add(theirs: &mut Value, ours: &Value, scope: &Scope<'_>) {
    match (theirs, ours) {
        (Value::Object(theirs), Value::Object(ours)) => {
            for (key, value) in ours {
                match theirs.get_mut(key) {
                    Some(theirs) => add(theirs, value, scope),
                    None => theirs.extend(filled(value, scope).map(|value| (key.clone(), value))),
                }
            }
        }
        (Value::Array(theirs), Value::Array(ours)) => {
            // An agent that is started again in its own environment has ours there already.
            let ours: Vec<Value> = ours.iter().filter_map(|item| filled(item, scope)).collect();
            if !theirs.ends_with(&ours) {
                theirs.extend(ours);
            }
        }
        (theirs @ Value::Null, ours) => *theirs = filled(ours, scope).into(),
        _ => {}
    }
}

/// A string whose placeholder has no value is left out.
fn filled(value: &Value, scope: &Scope<'_>) -> Option<Value> {
    Some(match value {
        Value::String(template) => scope.fill(template)?.into(),
        Value::Array(items) => items.iter().filter_map(|item| filled(item, scope)).collect(),
        Value::Object(fields) => {
            fields.iter().filter_map(|(key, value)| Some((key.clone(), filled(value, scope)?))).collect()
        }
        other => other.clone(),
    })
}

impl TryFrom<String> for Inside {
    type Error = String;

    fn try_from(name: String) -> Result<Inside, String> {
        if Path::new(&name).components().all(|part| matches!(part, Component::Normal(_))) {
            Ok(Inside(name))
        } else {
            Err(format!("`{name}` must be a relative path inside the terminal's own folder"))
        }
    }
}
