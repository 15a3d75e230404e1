//! What a scripted model can do with its turn.

use tokio_util::sync::CancellationToken;

const ANSWER_PLACE: &str = "<your answer>";

#[derive(Clone, Debug)]
pub struct Turn {
    pub(super) words: String,
    pub(super) command: Option<String>,
    pub(super) outside_sandbox: bool,
    pub(super) gate: Option<Gate>,
}

/// Holds turns open until it is released.
#[derive(Clone, Debug, Default)]
pub struct Gate(pub(super) CancellationToken);

impl Turn {
    pub fn say(text: impl Into<String>) -> Turn {
        Turn { words: text.into(), command: None, outside_sandbox: false, gate: None }
    }

    /// Calls the agent's shell tool. An agent without one gets the command as a code block.
    pub fn run(command: impl Into<String>) -> Turn {
        Turn { command: Some(command.into()), ..Turn::say("Running a command.") }
    }

    /// Like [`run`](Self::run), asking to leave the sandbox where the tool has a way to ask.
    pub fn run_outside_sandbox(command: impl Into<String>) -> Turn {
        Turn { outside_sandbox: true, ..Turn::run(command) }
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
