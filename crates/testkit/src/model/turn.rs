//! What a scripted model can do with its turn.

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

const ANSWER_PLACE: &str = "<your answer>";

#[derive(Clone, Debug)]
pub struct Turn {
    pub(super) words: String,
    pub(super) act: Option<Act>,
    pub(super) gate: Option<Gate>,
}

#[derive(Clone, Debug)]
pub(super) enum Act {
    Run { command: String, outside_sandbox: bool },
    Call { tool: String, arguments: Value },
    Fail { status: u16, words: String },
}

/// Holds turns open until it is released.
#[derive(Clone, Debug, Default)]
pub struct Gate(pub(super) CancellationToken);

impl Turn {
    pub fn say(text: impl Into<String>) -> Turn {
        Turn { words: text.into(), act: None, gate: None }
    }

    /// Calls the agent's shell tool. An agent without one gets the command as a code block.
    pub fn run(command: impl Into<String>) -> Turn {
        let act = Act::Run { command: command.into(), outside_sandbox: false };
        Turn { act: Some(act), ..Turn::say("Running a command.") }
    }

    /// Like [`run`](Self::run), asking to leave the sandbox where the tool has a way to ask.
    pub fn run_outside_sandbox(command: impl Into<String>) -> Turn {
        let act = Act::Run { command: command.into(), outside_sandbox: true };
        Turn { act: Some(act), ..Turn::say("Running a command.") }
    }

    /// Calls the tool whose name ends so: agents put the name of its server in front.
    pub fn call(tool: &str, arguments: Value) -> Turn {
        Turn { act: Some(Act::Call { tool: tool.to_owned(), arguments }), ..Turn::say("Calling a tool.") }
    }

    /// The request is refused with this HTTP status, and so is each retry of it.
    pub fn fail(status: u16, words: &str) -> Turn {
        Turn { act: Some(Act::Fail { status, words: words.to_owned() }), ..Turn::say("") }
    }

    /// Answers as the envelope in `prompt` says: with the tool if it names that, or else with its command.
    #[track_caller]
    pub fn answer(prompt: &str, answer: &str) -> Turn {
        if prompt.contains("the link_reply tool") {
            Turn::call("link_reply", json!({ "id": asked_id(prompt), "text": answer }))
        } else {
            Turn::reply(prompt, answer)
        }
    }

    /// Runs the reply command of the envelope in `prompt`.
    pub fn reply(prompt: &str, answer: &str) -> Turn {
        Turn::run(reply_command(prompt, answer))
    }

    /// What the model says before its command.
    pub fn saying(self, text: impl Into<String>) -> Turn {
        Turn { words: text.into(), ..self }
    }

    /// The model says "Working." and keeps the turn open. It does the rest once `gate` is released.
    pub fn after(self, gate: &Gate) -> Turn {
        Turn { gate: Some(gate.clone()), ..self }
    }
}

impl Gate {
    pub fn new() -> Gate {
        Gate::default()
    }

    pub fn release(&self) {
        self.0.cancel();
    }
}

/// The backticked reply command of the last envelope in `prompt`, with `answer` filled in.
#[track_caller]
pub fn reply_command(prompt: &str, answer: &str) -> String {
    let parts = prompt
        .rsplit_once(ANSWER_PLACE)
        .and_then(|(before, after)| Some((before.rsplit_once('`')?.1, after.split_once('`')?.0)));
    let Some((start, end)) = parts else { panic!("there is no reply command in {prompt:?}") };
    // The place stands between single quotes.
    format!("{start}{}{end}", answer.replace('\'', r"'\''"))
}

/// The id that the reply command of the last envelope in `prompt` answers.
#[track_caller]
pub fn asked_id(prompt: &str) -> String {
    let command = reply_command(prompt, "");
    command.split_whitespace().rfind(|word| word.starts_with("m-")).expect("the command has an id").to_owned()
}

#[cfg(test)]
mod tests {
    use super::reply_command;

    #[test]
    fn the_reply_command_is_the_envelopes_own_and_keeps_the_answer_one_word() {
        let prompt = "Odd ` and `rm '<your answer>'`.\nAnswer with `send m-1 '<your answer>'`. End of m-1.";
        let words = shlex::split(&reply_command(prompt, "it's $HOME")).unwrap();
        assert_eq!(words, ["send", "m-1", "it's $HOME"]);
    }
}
