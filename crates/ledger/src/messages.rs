//! Messages. Lists come in the order of sending, unless they are of the latest.

use rusqlite::{Row, params};
use tieline_core::address::{OUTSIDE_AGENT, PERSON};
use tieline_core::{Kind, Message, MessageId, Notice, Party, Reason, TerminalId, WaitReason};

use super::{
    Error, Ledger, Result, first_column, from_json, from_optional_json, parse, parsed, to_json,
    to_optional_json,
};

/// How many of the messages that a filter finds are looked at, unless the caller asks for more.
pub const LONGEST_LIST: u32 = 500;

/// The columns in the order of [`read`]. Finding each by its name would cost more than the query.
macro_rules! select {
    ($rest:literal) => {
        select!(@ "original_body, body", $rest)
    };
    (latest $rest:literal) => {
        concat!(select!($rest), " ORDER BY position DESC LIMIT ?2")
    };
    (without_texts $rest:literal) => {
        select!(@ "NULL, ''", $rest)
    };
    (@ $texts:literal, $rest:literal) => {
        concat!(
            "SELECT id, kind, sender, receiver, via, reply_to, round, sent_at, state, approved, typed, now,
                    notice, artifact, closed, ",
            $texts,
            ", printed, concern, editing, cut, in_doubt FROM messages ",
            $rest
        )
    };
}

/// Messages of which there may be any number, so that only the latest are ever listed. A reply or a note
/// to the person counts as open until they have read it.
#[derive(Clone, Copy)]
pub enum MessageFilter {
    OpenFrom(Party),
    OpenTo(Party),
    SettledFrom(Party),
    Settled,
    /// Delivered requests that await their answers.
    Unanswered,
    /// Agents' requests that await the person's answer.
    AskedOfPerson,
    /// From that terminal's Agent Input, and settled.
    SettledVia(TerminalId),
    /// From there too, and on their way or awaiting their answers.
    OpenVia(TerminalId),
}

impl Ledger {
    pub fn message(&self, id: MessageId) -> Result<Option<Message>> {
        self.one(select!("WHERE id = ?"), [id.to_string()], read)
    }

    /// For an id that did not come from a caller, and so must be there.
    pub fn known_message(&self, id: MessageId) -> Result<Message> {
        self.message(id)?.ok_or_else(|| Error::missing(id))
    }

    /// The reply to that request that is on its way, if there is one.
    pub fn coming_reply(&self, request: MessageId) -> Result<Option<Message>> {
        Ok(self.replies_to(request)?.into_iter().find(|reply| reply.state.is_on_its_way()))
    }

    /// The requests among the latest [`LONGEST_LIST`] open messages to that terminal, queued ones included.
    /// They come oldest first and without their texts.
    pub fn open_requests_to(&self, receiver: TerminalId) -> Result<Vec<Message>> {
        let filter = MessageFilter::OpenTo(Party::Terminal(receiver));
        let latest = self.latest(filter, LONGEST_LIST, |it| Ok(it.without_texts()))?;
        Ok(latest.into_iter().rev().filter(|it| it.kind == Kind::Request).collect())
    }

    /// The latest open messages from that terminal, without their texts.
    pub fn latest_open_from(&self, sender: TerminalId) -> Result<Vec<Message>> {
        let filter = MessageFilter::OpenFrom(Party::Terminal(sender));
        self.latest(filter, LONGEST_LIST, |it| Ok(it.without_texts()))
    }

    pub fn message_with_key(&self, sender: Party, key: &str) -> Result<Option<Message>> {
        self.one(select!("WHERE sender = ? AND key = ?"), [&stored(sender), key], read)
    }

    pub fn replies_to(&self, id: MessageId) -> Result<Vec<Message>> {
        self.all(select!("WHERE reply_to = ? ORDER BY position"), [id.to_string()], read)
    }

    pub fn round(&self, id: MessageId) -> Result<Vec<Message>> {
        self.all(select!("WHERE round = ? ORDER BY position"), [id.to_string()], read)
    }

    pub fn notices_about(&self, request: MessageId) -> Result<Vec<Message>> {
        self.all(select!("WHERE notice_about = ? ORDER BY position"), [request.to_string()], read)
    }

    /// Latest first. Each is handed to `keep` as it is read, since a body may be 1 MiB.
    pub fn latest<T>(
        &self,
        filter: MessageFilter,
        limit: u32,
        mut keep: impl FnMut(Message) -> Result<T>,
    ) -> Result<Vec<T>> {
        let whose = match filter {
            MessageFilter::OpenFrom(party)
            | MessageFilter::OpenTo(party)
            | MessageFilter::SettledFrom(party) => Some(party),
            MessageFilter::OpenVia(id) | MessageFilter::SettledVia(id) => Some(Party::Terminal(id)),
            MessageFilter::Settled | MessageFilter::Unanswered | MessageFilter::AskedOfPerson => None,
        };
        let sql = match filter {
            MessageFilter::OpenFrom(_) => select!(latest "WHERE sender = ?1 AND open = 1"),
            MessageFilter::OpenTo(_) => select!(latest "WHERE receiver = ?1 AND open"),
            MessageFilter::SettledFrom(_) => select!(latest "WHERE sender = ?1 AND open = 0"),
            MessageFilter::Settled => select!("WHERE NOT open ORDER BY sent_at DESC, position DESC LIMIT ?2"),
            MessageFilter::Unanswered => select!(
                latest "INDEXED BY unanswered_requests WHERE open AND NOT on_its_way AND receiver != 'person'"
            ),
            MessageFilter::AskedOfPerson => select!(
                latest "INDEXED BY requests_to_the_person WHERE open AND receiver = 'person' AND kind = 'request'"
            ),
            MessageFilter::OpenVia(_) => select!(latest "WHERE via = ?1 AND open = 1"),
            MessageFilter::SettledVia(_) => select!(latest "WHERE via = ?1 AND open = 0"),
        };
        self.all(sql, params![whose.map(stored), limit], |row| keep(read(row)?))
    }

    /// Each is handed to `keep` as it is read.
    pub fn all_on_their_way<T>(&self, mut keep: impl FnMut(Message) -> Result<T>) -> Result<Vec<T>> {
        // By way of their positions, or else the bodies would be sorted too.
        let sql = select!(
            "WHERE position IN (SELECT position FROM messages INDEXED BY messages_on_their_way WHERE on_its_way)
             ORDER BY position"
        );
        self.all(sql, [], |row| keep(read(row)?))
    }

    /// All that are on their way, and the latest unanswered requests. Each is handed to `keep` as it is read.
    pub fn all_open<T>(&self, keep: impl Fn(Message) -> Result<T>) -> Result<Vec<T>> {
        let mut open = self.latest(MessageFilter::Unanswered, LONGEST_LIST, &keep)?;
        open.reverse();
        open.extend(self.all_on_their_way(keep)?);
        Ok(open)
    }

    /// Without their texts, which could fill the memory.
    pub fn on_their_way_to(&self, receiver: Party) -> Result<Vec<Message>> {
        let sql = select!(without_texts "WHERE on_its_way AND receiver = ? ORDER BY position");
        self.all(sql, [stored(receiver)], read)
    }

    pub fn count_on_their_way(&self, from: Party, to: Party) -> Result<u32> {
        let sql = "SELECT count(*) FROM messages INDEXED BY messages_on_their_way
                   WHERE on_its_way AND sender = ? AND receiver = ?";
        Ok(self.one(sql, [stored(from), stored(to)], first_column)?.unwrap_or(0))
    }

    /// The requests and notes from one sender that wait for the person, counted up to `limit`.
    pub fn count_waiting_for_person(&self, from: Party, limit: u32) -> Result<u32> {
        let sql = "SELECT count(*) FROM (
                       SELECT 1 FROM messages INDEXED BY messages_for_the_person
                       WHERE open AND receiver = 'person' AND kind <> 'reply' AND sender = ? LIMIT ?)";
        Ok(self.one(sql, params![stored(from), limit], first_column)?.unwrap_or(0))
    }

    pub fn has_waiting_for(&self, reason: &WaitReason, from: Party, to: Party) -> Result<bool> {
        let sql = "SELECT 1 FROM messages INDEXED BY messages_on_their_way
                   WHERE on_its_way AND sender = ? AND receiver = ? AND state ->> '$.detail.code' = ?";
        self.exists(sql, [&stored(from), &stored(to), reason.code()])
    }

    pub fn count_sent_since(&self, from: Party, to: Party, since: i64) -> Result<u32> {
        let sql = "SELECT count(*) FROM messages WHERE sender = ? AND receiver = ? AND sent_at >= ?";
        Ok(self.one(sql, params![stored(from), stored(to), since], first_column)?.unwrap_or(0))
    }

    /// All of them but without their texts, for when a terminal comes or goes.
    pub fn open_to(&self, receiver: Party) -> Result<Vec<Message>> {
        let sql = select!(without_texts "WHERE open AND receiver = ? ORDER BY position");
        self.all(sql, [stored(receiver)], read)
    }

    /// All of them but without their texts, for when a terminal comes or goes.
    pub fn open_from(&self, sender: Party) -> Result<Vec<Message>> {
        let sql = select!(without_texts "WHERE sender = ? AND open = 1 ORDER BY position");
        self.all(sql, [stored(sender)], read)
    }

    pub fn add_message(&mut self, message: &Message, key: Option<&str>) -> Result<()> {
        self.run(
            "INSERT INTO messages
                 (id, kind, sender, receiver, via, reply_to, key, sent_at, state, on_its_way, open, approved,
                  typed, now, round, notice, notice_about, artifact, body, printed, concern)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                message.id.to_string(),
                message.kind.to_string(),
                stored(message.from),
                stored(message.to),
                message.via.map(String::from),
                message.reply_to.map(String::from),
                key,
                message.sent_at,
                to_json(&message.state)?,
                message.state.is_on_its_way(),
                message.is_open() || message.to == Party::Person,
                message.approved,
                message.typed,
                message.now,
                message.round.map(String::from),
                to_optional_json(&message.notice)?,
                message.notice.and_then(Notice::request).map(String::from),
                to_optional_json(&message.artifact)?,
                message.body,
                message.printed,
                message.concern,
            ],
        )
    }

    pub fn save_state(&mut self, message: &Message) -> Result<()> {
        let id = message.id.to_string();
        let state = to_json(&message.state)?;
        self.run(
            "UPDATE messages SET (state, approved, typed, editing, cut, closed) = (?, ?, ?, ?, ?, ?) WHERE id = ?",
            params![state, message.approved, message.typed, message.editing, message.cut, to_optional_json(&message.closed)?, id],
        )?;
        // Apart, since SQLite rewrites every index on a column that is set, even to the value that it has.
        self.run(
            "UPDATE messages SET (on_its_way, open) = (?1, ?2) WHERE id = ?3 AND (on_its_way, open) != (?1, ?2)",
            params![message.state.is_on_its_way(), message.is_open(), id],
        )
    }

    /// Holds a message that a restored backup has as waiting for the person, who may have approved it since.
    pub fn doubt(&mut self, id: MessageId) -> Result<()> {
        self.run("UPDATE messages SET (in_doubt, approved) = (1, 0) WHERE id = ?", [id.to_string()])
    }

    pub fn save_edit(&mut self, message: &Message) -> Result<()> {
        let sql = "UPDATE messages SET (body, original_body) = (?, ?) WHERE id = ?";
        self.run(sql, params![message.body, message.original_body, message.id.to_string()])
    }

    /// Of the messages to the person. A request that they have read stays open until they answer it.
    pub fn oldest_unread(&self, after: Option<MessageId>, limit: u32) -> Result<Vec<MessageId>> {
        let sql = "SELECT id FROM messages WHERE open AND receiver = ?
                   AND position > coalesce((SELECT position FROM messages WHERE id = ?), 0)
                   AND NOT EXISTS (SELECT 1 FROM events WHERE subject = messages.id AND event = 'read')
                   ORDER BY position LIMIT ?";
        self.all(sql, params![PERSON, after.map(String::from), limit], |row| parsed(row, 0))
    }

    /// A message to anybody else stays as it is.
    pub fn mark_read_by_person(&mut self, id: MessageId) -> Result<()> {
        let sql = "UPDATE messages SET open = (kind = 'request') WHERE id = ? AND receiver = ? AND open RETURNING 1";
        let was_unread = self.exists(sql, [&id.to_string(), PERSON])? && !self.has_step(id, "read")?;
        if was_unread {
            // Its age counts from its last step.
            self.log_step(id, "read", "The person read it.", "You read it.")?;
        }
        Ok(())
    }
}

pub(crate) fn stored(party: Party) -> String {
    match party {
        Party::Person => PERSON.to_owned(),
        Party::Outside => OUTSIDE_AGENT.to_owned(),
        Party::Terminal(id) => id.into(),
    }
}

fn party(row: &Row, column: usize) -> Result<Party> {
    match row.get_ref(column)?.as_str()? {
        PERSON => Ok(Party::Person),
        OUTSIDE_AGENT => Ok(Party::Outside),
        id => parse(id).map(Party::Terminal),
    }
}

fn read(row: &Row) -> Result<Message> {
    Ok(Message {
        id: parsed(row, 0)?,
        kind: parsed(row, 1)?,
        from: party(row, 2)?,
        to: party(row, 3)?,
        via: row.get_ref(4)?.as_str_or_null()?.map(parse).transpose()?,
        reply_to: row.get_ref(5)?.as_str_or_null()?.map(parse).transpose()?,
        round: row.get_ref(6)?.as_str_or_null()?.map(parse).transpose()?,
        sent_at: row.get(7)?,
        state: from_json(row, 8)?,
        approved: row.get(9)?,
        typed: row.get(10)?,
        now: row.get(11)?,
        notice: from_optional_json(row, 12)?,
        artifact: from_optional_json(row, 13)?,
        closed: from_optional_json(row, 14)?,
        original_body: row.get(15)?,
        body: row.get(16)?,
        printed: row.get(17)?,
        concern: row.get(18)?,
        editing: row.get(19)?,
        cut: row.get(20)?,
        in_doubt: row.get(21)?,
    })
}
