//! A scripted model for one real agent: what it is to do, and the truth about what reached it.

mod api;
mod server;
mod turn;

use std::fmt::Write;
use std::sync::Arc;

use parking_lot::Mutex;
pub(crate) use server::Server;
pub use turn::{Gate, Turn, asked_id, reply_command};

use crate::site::Site;

/// What agents with no default model are told to ask for. No agent knows the name, so none switches on extras for it.
pub(crate) const MODEL_NAME: &str = "scripted";

#[derive(Clone)]
pub struct Model {
    site: Arc<Site>,
    script: Arc<Mutex<Script>>,
}

/// One request of the agent's conversation, whichever API carried it.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Text that holds the name of the model that was asked for.
    pub model: String,
    pub system: String,
    /// The whole conversation so far.
    pub messages: Vec<Message>,
    pub tools: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    User(String),
    ToolResult(String),
    /// The model spoke or called a tool.
    Assistant,
}

#[derive(Default)]
struct Script {
    rules: Vec<Rule>,
    requests: Vec<Request>,
}

struct Rule {
    needle: String,
    part: fn(&Message) -> Option<&str>,
    turn: Box<dyn FnMut(&str) -> Turn + Send>,
}

impl Model {
    /// Whenever a new user message holds `needle`, `turn` gets that message and decides. The first
    /// rule that fits wins. Anything else is answered with "Done."
    pub fn when(&self, needle: &str, turn: impl FnMut(&str) -> Turn + Send + 'static) {
        self.add_rule(needle, Message::prompt, turn);
    }

    /// Like [`when`](Self::when), for tool results.
    pub fn when_result(&self, needle: &str, turn: impl FnMut(&str) -> Turn + Send + 'static) {
        self.add_rule(needle, Message::result, turn);
    }

    fn add_rule(
        &self,
        needle: &str,
        part: fn(&Message) -> Option<&str>,
        turn: impl FnMut(&str) -> Turn + Send + 'static,
    ) {
        self.script.lock().rules.push(Rule { needle: needle.to_owned(), part, turn: Box::new(turn) });
    }

    /// Oldest first, without side requests such as those for a title.
    pub fn requests(&self) -> Vec<Request> {
        self.script.lock().requests.clone()
    }

    /// How often `text` is in the user messages, in the request that has it most often.
    pub fn count(&self, text: &str) -> usize {
        self.most(text, |request| request.prompts().collect())
    }

    /// Like [`count`](Self::count), for tool results.
    pub fn count_in_results(&self, text: &str) -> usize {
        self.most(text, |request| request.results().collect())
    }

    /// Waits for a user message that holds `text`, and returns the whole of it.
    #[track_caller]
    pub fn wait_for_prompt(&self, text: &str) -> String {
        self.wait_for("a prompt", text, |request| request.prompts().collect())
    }

    /// Waits for a tool result that holds `text`, and returns the whole of it.
    #[track_caller]
    pub fn wait_for_result(&self, text: &str) -> String {
        self.wait_for("a tool result", text, |request| request.results().collect())
    }

    fn most(&self, text: &str, part: fn(&Request) -> Vec<&str>) -> usize {
        let count = |request| part(request).iter().map(|message| message.matches(text).count()).sum();
        self.script.lock().requests.iter().map(count).max().unwrap_or(0)
    }

    #[track_caller]
    fn wait_for(&self, what: &str, text: &str, part: fn(&Request) -> Vec<&str>) -> String {
        self.site.until(&format!("{what} with {text:?} to reach the model"), || {
            let script = self.script.lock();
            script.requests.iter().flat_map(part).find(|message| message.contains(text)).map(str::to_owned)
        })
    }
}

impl Request {
    pub fn prompts(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().filter_map(Message::prompt)
    }

    pub fn results(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().filter_map(Message::result)
    }

    /// What came after the model last spoke.
    fn news(&self) -> &[Message] {
        self.messages.rsplit(|message| *message == Message::Assistant).next().unwrap_or_default()
    }
}

impl Message {
    fn prompt(&self) -> Option<&str> {
        if let Message::User(text) = self { Some(text) } else { None }
    }

    fn result(&self) -> Option<&str> {
        if let Message::ToolResult(text) = self { Some(text) } else { None }
    }
}

impl Script {
    fn answer(&mut self, request: Request) -> Turn {
        let turn = self.rules.iter_mut().find_map(|rule| {
            let mut texts = request.news().iter().filter_map(rule.part);
            texts.rfind(|text| text.contains(&rule.needle)).map(&mut rule.turn)
        });
        self.requests.push(request);
        turn.unwrap_or_else(|| Turn::say("Done."))
    }

    /// What was new in each request.
    fn log(&self) -> String {
        let mut log = String::new();
        for (number, request) in (1..).zip(&self.requests) {
            for message in request.news() {
                writeln!(log, "{number}: {:.900}", format!("{message:?}")).expect("a string takes any text");
            }
        }
        log
    }
}
