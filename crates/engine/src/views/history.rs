//! Looking back: the log, the feed of Activity, and one conversation.

use std::fmt::Write;

use regex::RegexBuilder;
use tieline_core::text::{harmless, harmless_line};
use tieline_core::{Code, LinkId, Message, MessageId, Notice, Party};
use tieline_protocol::{ActivityPage, ActivityQuery, Conversation, LogEntry, MessageView, Told};

use super::Views;
use crate::{Outcome, ledger, messages, refuse, terminals};

const PAGE_LIMIT: u32 = 500;
const SEARCH_LIMIT: usize = 1024;
/// The most bytes of a text in a list, and how much of that comes before the word that was searched for.
pub const EXCERPT: usize = 600;
const LEAD: usize = 80;
/// Agents may answer each other's replies without end.
const CONVERSATION_LIMIT: usize = 500;

impl Views<'_> {
    /// A subject that nothing was logged under is taken for a terminal's address, unless it is no such thing.
    pub fn log(self, subject: Option<&str>, limit: u32) -> Outcome<Vec<LogEntry>> {
        let entries = self.cx.ledger.log_entries(subject, limit)?;
        let may_be_address = |word: &&str| {
            word.parse::<MessageId>().is_err()
                && word.parse::<LinkId>().is_err()
                && self.cx.settings().get(word).is_err()
        };
        let (Some(address), []) = (subject, &entries[..]) else { return Ok(entries) };
        let terminal = match terminals::resolve(self.cx, Party::Person, address) {
            Err(_) if !may_be_address(&address) => return Ok(entries),
            found => found?.address.id,
        };
        Ok(self.cx.ledger.log_entries(Some(&terminal.to_string()), limit)?)
    }

    pub fn activity(self, mut query: ActivityQuery) -> Outcome<ActivityPage> {
        if query.search.len() > SEARCH_LIMIT {
            let cause = format!("A search has at most {SEARCH_LIMIT} bytes.");
            return refuse(Code::Usage, cause, "Search for a few words.");
        }
        let limit = query.limit.clamp(1, PAGE_LIMIT);
        query.limit = limit + 1;
        let mut entries = self.cx.ledger.feed(&query)?;
        let has_more = entries.len() > limit as usize;
        entries.truncate(limit as usize);

        let word = query.search.split_whitespace().next().unwrap_or_default();
        let word =
            RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build().expect("a short literal");
        for (entry, message) in &mut entries {
            let Some(id) = *message else { continue };
            let mut row = self.message_row(&self.cx.ledger.known_message(id)?)?;
            if let Some(body) = row.message.body.as_mut().filter(|body| body.len() > EXCERPT)
                && let Some(start) = word.find(body).and_then(|found| found.start().checked_sub(LEAD))
            {
                body.replace_range(..body.floor_char_boundary(start), "…");
                row.message.is_cut = true;
            }
            row.message.cut(EXCERPT);
            entry.row = Some(row);
        }
        let entries: Vec<_> = entries.into_iter().map(|(entry, _)| entry).collect();
        let next = if has_more { entries.last().map(|entry| entry.position) } else { None };
        Ok(ActivityPage { next, entries })
    }

    pub fn conversation(self, id: MessageId) -> Outcome<Conversation> {
        let mut first = messages::find(self.cx, id)?;
        for _ in 0..CONVERSATION_LIMIT / 2 {
            let Some(earlier) = first.notice.and_then(Notice::request).or(first.reply_to) else { break };
            first = self.cx.ledger.known_message(earlier)?;
        }
        let mut messages = match first.round {
            Some(round) => self.cx.ledger.round(round)?,
            None => vec![first],
        };
        let mut next = 0;
        while next < messages.len().min(CONVERSATION_LIMIT) {
            let id = messages[next].id;
            messages.extend(self.cx.ledger.notices_about(id)?);
            messages.extend(self.cx.ledger.replies_to(id)?);
            next += 1;
        }
        messages.sort_by_key(|message| message.sent_at);
        let told = |message: &Message| {
            let mut row = self.message_row(message)?;
            // It is in the list itself.
            row.message.reply.iter_mut().for_each(|reply| reply.cut(EXCERPT));
            Ok(Told { row, timeline: self.cx.ledger.timeline(message.id)? })
        };
        let messages: Vec<Told> = messages.iter().map(told).collect::<ledger::Result<_>>()?;
        Ok(Conversation { markdown: markdown(&messages), messages })
    }
}

/// Names and texts go in code, so that none of them is ever rendered as markup.
fn markdown(messages: &[Told]) -> String {
    let mut text = "# Conversation\n".to_owned();
    for Told { row, timeline } in messages {
        let MessageView { id, kind, from, to, body, original_body, artifact, printed, .. } = &row.message;
        let printed = if *printed { "printed " } else { "" };
        write!(text, "\n## {printed}{kind} {id} from {} to {}\n\n", span(from), span(to)).ok();
        text += &block(body.as_deref().unwrap_or_default());
        if let Some(artifact) = artifact {
            text += &format!("It shares {}.\n\n", span(&artifact.to_string()));
        }
        if let Some(original) = original_body {
            text += &format!("Before the person's edit:\n\n{}", block(original));
        }
        for step in timeline {
            writeln!(text, "- {:.0} {}: {}", step.at, step.event, span(&step.text)).ok();
        }
    }
    text
}

fn span(text: &str) -> String {
    let fence = fence(text, 1);
    let text = harmless_line(text);
    let gap = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

fn block(text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}\n{}\n{fence}\n\n", harmless(text).trim_end())
}

/// Longer than any run of backticks in the text.
fn fence(text: &str, shortest: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}
