//! Tells from a command line, or from a live process, which agent it is.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::SystemTime;

use serde::Deserialize;

use crate::options::words;
use crate::runners::{after_interpreter, file_name, program_at, words_of_process};
use crate::{Contract, Contracts, Running, process};

/// Programs whose first operand is a script, or with `-c` a whole command line.
pub(crate) const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "fish"];

/// The `[recognise]` table of a contract.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recognition {
    programs: Vec<String>,
    #[serde(default)]
    packages: Vec<String>,
    #[serde(default)]
    paths: Vec<String>,
    /// Parts of a first argument with which the agent's program does other work, such as running an extension.
    #[serde(default)]
    unless_first: Vec<String>,
}

impl Contracts {
    /// The agent that `command` would start, through any runner or interpreter.
    pub fn recognise(&self, command: &[OsString]) -> Option<&Arc<Contract>> {
        self.find(|agent| agent.position(command).is_some())
    }

    /// The agent that this very process is. A runner such as `npx` is not yet the agent.
    pub fn running(&self, pid: u32) -> Option<&Arc<Contract>> {
        let command = process::command(pid)?;
        self.find(|agent| agent.is_process(&command))
    }

    /// Unlike [`Self::running`], this also knows an agent whose contract has a mistake.
    pub fn is_agent(&self, pid: u32) -> bool {
        process::command(pid).is_some_and(|command| self.recognitions().any(|it| it.is_process(&command)))
    }

    /// The agents that the process is, or descends from, nearest first.
    pub fn above(&self, pid: u32) -> impl Iterator<Item = Running> {
        let running = |pid| Some(Running { contract: Arc::clone(self.running(pid)?), pid });
        process::ancestors(pid).into_iter().filter_map(running)
    }

    /// The outermost agent that a process group's keys reach: its leader, or what the leader started.
    pub fn in_foreground(&self, group: u32) -> Option<Running> {
        let running = |pid| Some(Running { contract: Arc::clone(self.running(pid)?), pid });
        process::reached_from(group).find_map(running)
    }
}

/// The process is that program, run by itself or by an interpreter, and had started by that time.
pub fn has_run_since(pid: u32, program: &str, time: SystemTime) -> bool {
    process::command(pid).is_some_and(|command| Recognition::of_program(program).is_process(&command))
        && process::started(pid) <= Some(time)
}

impl Contract {
    /// The command that starts the agent.
    pub fn program(&self) -> &str {
        self.recognise.program().unwrap_or(&self.kind)
    }
}

impl Recognition {
    pub fn of_program(name: &str) -> Self {
        Self { programs: vec![name.to_owned()], ..Self::default() }
    }

    pub fn program(&self) -> Option<&str> {
        self.programs.first().map(String::as_str)
    }

    /// Which word of `command` names this agent.
    pub fn position(&self, command: &[OsString]) -> Option<usize> {
        let words = words(command);
        let at = program_at(&words);
        self.names(words.get(at)?).then_some(at)
    }

    /// Where the agent's own arguments begin, in a command that may start it through a wrapper.
    /// None if they are inside a shell's command line.
    pub fn arguments_begin(&self, command: &[OsString]) -> Option<usize> {
        if let Some(at) = self.position(command) {
            return Some(at + 1);
        }
        let words = words(command);
        let program = program_at(&words);
        // In `wrapper 'fix it' --model claude`, neither word is the program that the wrapper starts.
        let mut plain = (program + 1..words.len()).take_while(|&at| !words[at].contains(char::is_whitespace));
        let follows_option = |at: usize| words[at - 1].starts_with('-') && words[at - 1] != "--";
        if let Some(at) = plain.find(|&at| self.names(&words[at]) && !follows_option(at)) {
            Some(at + 1)
        } else if SHELLS.contains(&file_name(words.get(program)?)) {
            words.get(program + 1).filter(|script| !script.starts_with('-')).map(|_| program + 2)
        } else {
            Some(program + 1)
        }
    }

    pub fn is_process(&self, command: &[OsString]) -> bool {
        let words = words_of_process(words(command));
        let does_other_work = |part: &String| words.get(1).is_some_and(|first| first.contains(part.as_str()));
        words.get(after_interpreter(&words).unwrap_or(0)).is_some_and(|word| self.names(word))
            && !self.unless_first.iter().any(does_other_work)
    }

    fn names(&self, word: &str) -> bool {
        let file = file_name(word);
        // Some npm packages call their native program `.exe` on every system.
        let program = file.strip_suffix(".exe").unwrap_or(file);
        let is_release_of = |name: &String| {
            word.strip_prefix(name.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['@', '=']))
        };
        // `@someone/pi` is another package, not a file called `pi`.
        (!word.starts_with('@') && self.programs.iter().any(|name| name == program))
            || self.programs.iter().chain(&self.packages).any(is_release_of)
            || self.paths.iter().any(|part| word.contains(part.as_str()))
    }
}
