//! The words that carry a message into an agent, and how to know them again in its record.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::{harmless, letters, preview};
use crate::{Kind, Message, MessageId, Notice};

/// One turn's text. Every agent measured takes this much whole; one turns 20 KB into a file.
pub const TURN_LIMIT: usize = 16 * 1024;
/// Every envelope holds this, so a record without it need not be parsed.
pub const MARK: &str = "Tieline ";
/// Keeps the frame under 400 bytes whatever the names are.
const ADDRESS_LIMIT: usize = 80;
/// Letters compared at each end: the frame's own, and some of the body's.
const END_LENGTH: usize = 200;

/// Enough of a question for an agent that never saw it to make sense of the answer.
const QUESTION_LENGTH: usize = 1000;

static COMMAND: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\A/[\w:-]+ ").expect("a valid pattern"));
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!("{MARK}(?:request|note|reply) (m-[0-9a-z]{{8}}) from")).expect("a valid pattern")
});

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Envelope {
    id: MessageId,
    text: String,
    /// The person's own prompt, with no words round it.
    is_bare: bool,
}

/// What depends on the two ends rather than on the message.
pub struct Wording<'a> {
    /// The sending terminal's address; `None` for the person.
    pub sender: Option<&'a str>,
    /// `tieline-agent`, spelled so that it runs as it stands in the receiver.
    pub verbs: &'a str,
    /// For a reply to what the person asked from the receiving terminal.
    pub question: Option<&'a str>,
    /// Where its artifact is kept, if that is on the receiver's machine.
    pub copy: Option<&'a str>,
    /// Defuses what the receiver's composer would rewrite.
    pub escape: &'a dyn Fn(&str) -> String,
}

impl Envelope {
    pub fn new(message: &Message, wording: &Wording) -> Self {
        let Wording { sender, verbs, question, copy, escape } = wording;
        let Message { id, kind, .. } = *message;
        if message.is_own_prompt() {
            // The space closes any picker that the last word opened, and disarms a final backslash.
            return Self { id, text: harmless(message.body.trim()) + " ", is_bare: true };
        }
        let sender = match sender {
            Some(address) => format!("the agent {}", escape(start_of(address, ADDRESS_LIMIT))),
            None if message.notice.is_some() => "Tieline itself".to_owned(),
            None => "the person".to_owned(),
        };
        let edited = if message.original_body.is_some() { ", edited by the person" } else { "" };
        let answering = message.reply_to.map(|asked| format!(", answering {asked}")).unwrap_or_default();
        let opening = format!("{MARK}{kind} {id} from {sender}{answering}{edited}:");

        let answer = |to: MessageId| format!("`{verbs} link send --reply-to {to} '<your answer>'`.");
        let wanted = |to| format!("Text you print does not reach the sender. Answer with {}", answer(to));
        let invitation = match (message.notice, kind) {
            (Some(Notice::Nudge(request)), _) => wanted(request),
            (Some(Notice::CatchUp), _) => {
                format!(
                    "`{verbs} link show ID` prints a request, and `{verbs} link send --reply-to ID '<your answer>'` answers it."
                )
            }
            (Some(Notice::Unanswered(_) | Notice::Returned), _) => "No answer is wanted.".to_owned(),
            (None, Kind::Request) => wanted(id),
            (None, Kind::Note) if message.via.is_some() => {
                format!("Respond here, as to any prompt. There is no need for {}", answer(id))
            }
            (None, Kind::Note | Kind::Reply) => {
                format!("No answer is wanted. If one is vital, use {}", answer(id))
            }
        };
        let pointer = match (&message.artifact, message.notice) {
            (Some(artifact), _) => {
                let copy = match copy {
                    Some(copy) => format!("a read-only copy is at {}", escape(&harmless(copy))),
                    None => "with `> FILE` saves it.".to_owned(),
                };
                let artifact = escape(&artifact.to_string());
                format!("It shares {artifact}. `{verbs} link fetch {id}` prints it, and {copy}\n")
            }
            (_, Some(Notice::Nudge(request))) => format!("`{verbs} link show {request}` prints it. "),
            _ => String::new(),
        };
        let closing = format!("{pointer}{invitation} {}", ending(id));

        let room = TURN_LIMIT.saturating_sub(opening.len() + closing.len() + 2);
        // Twice the room is enough to know that it overflows, even with every line break a CRLF.
        let body = harmless(start_of(message.body.trim_end(), 2 * TURN_LIMIT));
        let mut body = escape(&match question.map(|question| preview(question, QUESTION_LENGTH)) {
            Some(question) => {
                format!("The person asked it, from this terminal: {question}\nIts answer: {body}")
            }
            None => body,
        });
        if body.len() > room {
            let rest = format!("\n[Cut. `{verbs} link show {id}` prints it all.]");
            body = start_of(&body, room.saturating_sub(rest.len())).to_owned() + &rest;
        }
        Self { id, text: format!("{opening}\n{body}\n{closing}"), is_bare: false }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_bare(&self) -> bool {
        self.is_bare
    }

    /// One of the agent's own commands, such as `/clear`, which leaves no prompt in its record.
    pub fn is_command(&self) -> bool {
        self.is_bare && COMMAND.is_match(&self.text)
    }

    /// Both ends of this very envelope are in the prompt, and not as a quotation inside another.
    pub fn is_in_prompt(&self, prompt: &str) -> bool {
        let ours: Vec<char> = letters(&self.text).chars().collect();
        if self.is_bare {
            // An agent may wrap a long paste in words of its own. One short line could be part of anything.
            let may_be_wrapped = self.text.contains('\n') || ours.len() >= END_LENGTH;
            let (ours, prompt) = (String::from_iter(&ours), letters(prompt));
            return prompt == ours || (may_be_wrapped && !ours.is_empty() && prompt.contains(&ours));
        }
        let length = END_LENGTH.min(ours.len());
        let (head, tail) =
            (String::from_iter(&ours[..length]), String::from_iter(&ours[ours.len() - length..]));
        self.copies_in(prompt).map(letters).any(|copy| copy.starts_with(&head) && copy.ends_with(&tail))
    }

    /// A command's output may be JSON, whose escapes add letters, so only the two marks are compared.
    pub fn is_in_output(&self, output: &str) -> bool {
        self.copies_in(output).next().is_some()
    }

    fn copies_in<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        outermost(text).filter(|(id, _)| *id == self.id).map(|(_, copy)| copy)
    }
}

/// A body cannot know its own id, so the first matching ending is the true one.
fn outermost(mut text: &str) -> impl Iterator<Item = (MessageId, &str)> {
    std::iter::from_fn(move || {
        loop {
            let found = OPENING.captures(text)?;
            let (opening, id) = (found.get(0)?, found[1].parse::<MessageId>());
            let from_opening = &text[opening.start()..];
            text = &text[opening.end()..];
            let Ok(id) = id else { continue };
            if let Some(start) = from_opening.find(&ending(id)) {
                let (envelope, rest) = from_opening.split_at(start + ending(id).len());
                text = rest;
                return Some((id, envelope));
            }
        }
    })
}

fn ending(id: MessageId) -> String {
    format!("End of {id}.")
}

fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
