//! The scripted agent. Like a real one it knows Tieline only by what is typed into it and by the verbs.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::time::Duration;
use std::{env, mem, thread};

use serde::Serialize;
use serde_json::json;
use tieline_core::envelope::MARK;
use tieline_core::text::preview;
use tieline_machine::client::Client;
use tieline_protocol::{VERBS_NAME, verb};

use super::display::{Activity, Display};
use super::keys::{Key, Keys};
use super::script::{self, Act};

/// Long enough to see that it works.
const THINKING: Duration = Duration::from_millis(600);
/// How much of a prompt its stock answer repeats.
const QUOTED: usize = 60;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Prompt,
    Assistant,
    ToolCall,
    ToolResult,
}

struct Agent {
    display: Display,
    keys: Keys,
    transcript: File,
    /// Answers by the id of their request.
    forgotten: HashMap<String, &'static str>,
    has_lost_one: bool,
}

/// One envelope, or a prompt that has none.
struct Letter<'a> {
    text: &'a str,
    body: &'a str,
    /// Its id, if it is a request.
    request: Option<&'a str>,
}

pub fn run(client: &Client) -> io::Result<()> {
    let identity = client.clone().into_agent().call(verb::Whoami {}).map_err(io::Error::other)?;
    let home = env::home_dir().ok_or_else(|| io::Error::other("it has no home"))?;
    let mut agent = Agent {
        transcript: File::create(home.join(format!(".scripted-{}.jsonl", process::id())))?,
        keys: Keys::raw()?,
        display: Display::new(identity.name.unwrap_or_default()),
        forgotten: HashMap::new(),
        has_lost_one: false,
    };
    loop {
        let key = agent.next_key(Activity::Idle)?;
        let draft = &mut agent.display.draft;
        match key {
            Key::Text(text) => draft.push_str(&text),
            Key::Backspace => drop(draft.pop()),
            Key::Cancel if draft.is_empty() => return Ok(()),
            Key::Cancel => draft.clear(),
            Key::Enter => letters(&mem::take(draft)).try_for_each(|letter| agent.take_turn(&letter))?,
        }
    }
}

impl Agent {
    fn next_key(&mut self, activity: Activity) -> io::Result<Key> {
        loop {
            self.display.draw(activity)?;
            if let Some(key) = self.keys.next()? {
                return Ok(key);
            }
        }
    }

    fn take_turn(&mut self, letter: &Letter) -> io::Result<()> {
        if script::is_lost(letter.body) && !mem::replace(&mut self.has_lost_one, true) {
            self.display.history.push((Role::ToolResult, "(I lost a message here, on purpose.)".into()));
            return Ok(());
        }
        self.record(Role::Prompt, letter.text)?;
        thread::sleep(THINKING);
        if let Some(acts) = script::acts(letter.body) {
            return acts.iter().try_for_each(|&act| self.act(act, letter));
        }
        let is_nudged = |id: &String, _: &mut _| letter.text.contains(&format!("--reply-to {id}"));
        let nudged = self.forgotten.extract_if(is_nudged).next();
        if let Some((id, answer)) = nudged {
            return self.answer(Some(&id), answer);
        }
        if let Some((target, question)) = letter.body.strip_prefix("ask ").and_then(|it| it.split_once(' ')) {
            self.link(&["send", "--", target, question])?;
            return self.answer(letter.request, &format!("I have put that to {target}."));
        }
        if letter.request.is_none() && letter.body != letter.text {
            return self.record(Role::Assistant, "Noted.");
        }
        let quoted = preview(letter.body, QUOTED);
        self.answer(letter.request, &format!("I got “{quoted}”. A real agent would set to work on it."))
    }

    fn act(&mut self, act: Act, letter: &Letter) -> io::Result<()> {
        match act {
            Act::Say(text) => self.record(Role::Assistant, text),
            Act::Link(words) => self.link(words),
            Act::Answer(text) => self.answer(letter.request, text),
            Act::Ask(question, [yes, no]) => loop {
                let answer = match self.next_key(Activity::Asking(question))? {
                    Key::Text(key) if key.eq_ignore_ascii_case("y") => yes,
                    Key::Text(key) if key.eq_ignore_ascii_case("n") => no,
                    Key::Cancel => no,
                    _ => continue,
                };
                return self.answer(letter.request, answer);
            },
            Act::Forget(answer) => {
                self.forgotten.extend(letter.request.map(|id| (id.to_owned(), answer)));
                self.record(Role::Assistant, "It is. (I forgot to send that. Nudge me in Mission Control.)")
            }
        }
    }

    fn answer(&mut self, request: Option<&str>, text: &str) -> io::Result<()> {
        match request {
            Some(id) => self.link(&["send", "--reply-to", id, text]),
            None => self.record(Role::Assistant, text),
        }
    }

    fn link(&mut self, words: &[&str]) -> io::Result<()> {
        let quoted = |word: &&str| if word.contains(' ') { format!("'{word}'") } else { (*word).to_owned() };
        let shown = words.iter().map(quoted).collect::<Vec<_>>().join(" ");
        self.record(Role::ToolCall, &format!("{VERBS_NAME} link {shown}"))?;
        // Not by its link in the demo's home: that is in the temp folder, where a sandbox may write.
        let mut verb = Command::new(env::current_exe()?);
        let output = verb.arg0(VERBS_NAME).arg("link").args(words).stdin(Stdio::null()).output()?;
        self.record(
            Role::ToolResult,
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim(),
        )
    }

    fn record(&mut self, role: Role, text: &str) -> io::Result<()> {
        self.transcript.write_all(format!("{}\n", json!({ "role": role, "text": text })).as_bytes())?;
        self.display.history.push((role, text.to_owned()));
        self.display.draw(Activity::Working)
    }
}

/// One prompt may hold several envelopes.
fn letters(mut prompt: &str) -> impl Iterator<Item = Letter<'_>> {
    std::iter::from_fn(move || {
        let text = Some(prompt.trim()).filter(|text| !text.is_empty())?;
        let letter = envelope(text).unwrap_or(Letter { text, body: text, request: None });
        prompt = &text[letter.text.len()..];
        Some(letter)
    })
}

fn envelope(prompt: &str) -> Option<Letter<'_>> {
    let mut words = prompt.strip_prefix(MARK)?.split(' ');
    let kind = words.next()?;
    let id = words.next()?;
    let ending = format!("End of {id}.");
    let text = &prompt[..prompt.find(&ending)? + ending.len()];
    let body = text.split_once('\n')?.1.rsplit_once('\n')?.0;
    Some(Letter { text, body, request: (kind == "request").then_some(id) })
}
