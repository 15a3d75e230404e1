//! A command's result, for people and for scripts, and the exit status that goes with it.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Mutex;

use serde::Serialize;
use serde_json::{Value, json};
use tieline_core::text::harmless;
use tieline_core::{Code, MessageId, Refusal, TerminalId};
use tieline_machine::client::Client;
use tieline_protocol::verb;

pub const DONE: u8 = 0;
pub const FAILED: u8 = 1;
const USAGE: u8 = 2;
pub const STILL_WAITING: u8 = 3;
pub const UNCONFIRMED: u8 = 4;
pub const BLOCKED: u8 = 5;
pub const CLOSED: u8 = 6;

#[derive(Default)]
pub struct Report {
    pub json: Value,
    pub text: String,
    pub status: u8,
    /// Messages that printing this report delivers.
    pub delivers: Vec<MessageId>,
    /// The agent whose final message it prints. Whoever has read that needs no notification.
    pub shows_turn_of: Option<TerminalId>,
}

impl Report {
    pub fn new(view: &impl Serialize, text: impl AsRef<str>) -> Self {
        let json = serde_json::to_value(view).expect("a view is plain data");
        Self { json, text: harmless(text.as_ref().trim_end()), ..Self::default() }
    }

    /// For a command that has had the terminal to itself.
    pub fn silent(status: u8) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn deliver(self, client: &Client, json: bool) -> Result<ExitCode, Refusal> {
        let output = if json && !self.json.is_null() { self.json.to_string() } else { self.text.clone() };
        match print(&output) {
            Ok(()) if is_output_discarded() => {}
            Ok(()) => self.acknowledge(client),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            Err(error) => {
                let cause =
                    format!("The command was carried out, but its result cannot be printed: {error}.");
                let mut next = "Running it again would repeat anything that it sent or changed.".to_owned();
                if !self.delivers.is_empty() {
                    next += " The messages in it stay unread. An agent gets them as a prompt once it ends its turn.";
                }
                return Err(Refusal::new(Code::Io, cause, next));
            }
        }
        Ok(self.status.into())
    }

    /// If the hub does not hear of it, it types the messages after all.
    pub fn acknowledge(&self, client: &Client) {
        if !self.delivers.is_empty() {
            client.call(verb::Printed { ids: self.delivers.clone() }).ok();
        }
        if let Some(id) = self.shows_turn_of {
            client.call(verb::Seen { id }).ok();
        }
    }
}

pub fn refusal(refusal: &Refusal, json: bool) -> ExitCode {
    if !json || print(&json!({ "error": refusal }).to_string()).is_err() {
        say(&format!("error: {}\n{}", refusal.cause, refusal.next));
    }
    ExitCode::from(if refusal.code == Code::Usage { USAGE } else { FAILED })
}

pub fn usage(error: &clap::Error) -> ExitCode {
    let wants_json = std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json");
    if wants_json && error.use_stderr() {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        return refusal(&Refusal::new(Code::Usage, cause, "Add --help to see the usage."), true);
    }
    if let Err(failure) = error.print()
        && !error.use_stderr()
        && failure.kind() != io::ErrorKind::BrokenPipe
    {
        return refusal(&Refusal::io("The result cannot be printed", failure), false);
    }
    ExitCode::from(if error.use_stderr() { USAGE } else { DONE })
}

pub fn warn(warning: &str) {
    // A command may make several calls, and each answer brings the same ones.
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().is_ok_and(|mut said| said.insert(warning.to_owned())) {
        say(&format!("warning: {warning}"));
    }
}

/// On standard error, which may have gone with the person's terminal.
pub fn say(text: &str) {
    writeln!(io::stderr(), "{}", harmless(text)).ok();
}

/// A closed standard output counts too, since Rust's runtime opens `/dev/null` in its place.
fn is_output_discarded() -> bool {
    let files = rustix::fs::fstat(io::stdout()).ok().zip(rustix::fs::stat("/dev/null").ok());
    files.is_some_and(|(output, null)| (output.st_dev, output.st_ino) == (null.st_dev, null.st_ino))
}

fn print(text: &str) -> io::Result<()> {
    if text.is_empty() { Ok(()) } else { writeln!(io::stdout(), "{text}") }
}
