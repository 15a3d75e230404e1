//! Deleting what has expired, a few rows at a time. Times are Unix milliseconds.

use std::ops::ControlFlow::{self, Break, Continue};

use rusqlite::params;
use tieline_core::{MessageId, TerminalId};

use super::actions::key_of_send;
use super::{Ledger, Result, parsed, to_json};

/// A batch takes a few milliseconds, which is what a delivery may have to wait for it.
const BATCH: usize = 50;

/// The message `?1` must stay, however old it is.
const IS_NEEDED: &str = "
    SELECT 1 FROM messages AS it WHERE id = ?1 AND (
        -- It was settled lately.
        EXISTS (SELECT 1 FROM events WHERE subject = it.id AND at >= ?2)
        -- A later message refers to it.
        OR EXISTS (SELECT 1 FROM messages WHERE reply_to = it.id)
        OR EXISTS (SELECT 1 FROM messages WHERE notice_about = it.id)
        OR EXISTS (SELECT 1 FROM messages WHERE round = it.round AND (position > it.position OR open))
        -- It is part of the story of an open request, which must not be nudged a second time, or of an open round.
        OR EXISTS (SELECT 1 FROM messages WHERE open AND id = coalesce(it.reply_to, it.notice_about))
        OR EXISTS (SELECT 1 FROM messages WHERE round = (SELECT round FROM messages WHERE id = it.reply_to) AND open)
        -- Its sender's host may still hold it, unacknowledged, and would forward it again.
        OR it.sender IN (SELECT value FROM json_each(?3))
        -- A delegation still keeps a place for it.
        OR EXISTS (SELECT 1 FROM terminals WHERE id = it.receiver AND generation = 0 AND NOT removed))";

/// How far a walk through the settled messages has come: a time of sending, and a position.
pub type SettledCursor = (i64, i64);
/// The same for the open ones: a receiver, and a position.
pub type OpenCursor = (String, i64);

impl Ledger {
    /// From the latest back, so that a reply goes before what it answers, which can then follow it.
    /// What the `absent` terminals sent stays.
    pub fn expire_messages(
        &mut self,
        cutoff: i64,
        absent: &[TerminalId],
        after: Option<SettledCursor>,
    ) -> Result<ControlFlow<(), SettledCursor>> {
        let (sent_at, position) = after.into_iter().fold((cutoff, 0), Ord::min);
        let sql = "SELECT id, sent_at, position FROM messages INDEXED BY settled_messages
                   WHERE NOT open AND (sent_at, position) < (?, ?) ORDER BY sent_at DESC, position DESC LIMIT ?";
        let batch: Vec<(String, i64, i64)> =
            self.all(sql, [sent_at, position, BATCH as i64], |row| Ok(row.try_into()?))?;
        let absent = to_json(&absent)?;
        for (id, ..) in &batch {
            if !self.exists(IS_NEEDED, params![id, cutoff, absent])? {
                self.delete_message(id)?;
            }
        }
        Ok(batch.get(BATCH - 1).map_or(Break(()), |&(_, sent_at, position)| Continue((sent_at, position))))
    }

    fn delete_message(&mut self, id: &str) -> Result<()> {
        self.delete_events("DELETE FROM events WHERE subject = ? RETURNING position, topic", [id])?;
        let sql = "DELETE FROM messages WHERE id = ? RETURNING sender, key";
        match self.one(sql, [id], |row| Ok(<(String, Option<String>)>::try_from(row)?))? {
            Some((sender, Some(key))) => self.add_action(&key_of_send(&sender, &key)),
            _ => Ok(()),
        }
    }

    /// Those that are about no message.
    pub fn expire_events(&mut self, cutoff: i64) -> Result<ControlFlow<()>> {
        let sql = "DELETE FROM events WHERE position IN
                       (SELECT position FROM events INDEXED BY events_about_no_message
                        WHERE NOT about_message AND at < ? LIMIT ?)
                   RETURNING position, topic";
        self.delete_events(sql, [cutoff, BATCH as i64]).map(goes_on_after)
    }

    fn delete_events(&mut self, sql: &str, params: impl rusqlite::Params) -> Result<usize> {
        let deleted: Vec<(i64, Option<String>)> = self.all(sql, params, |row| Ok(row.try_into()?))?;
        for (position, _) in deleted.iter().filter(|(_, topic)| topic.is_some()) {
            self.run("DELETE FROM search WHERE rowid = ?", [position])?;
        }
        Ok(deleted.len())
    }

    pub fn expire_actions(&mut self, cutoff: i64) -> Result<ControlFlow<()>> {
        let sql =
            "DELETE FROM actions WHERE rowid IN (SELECT rowid FROM actions WHERE at < ? LIMIT ?) RETURNING 1";
        Ok(goes_on_after(self.all(sql, [cutoff, BATCH as i64], |_| Ok(()))?.len()))
    }

    /// Shows `visit` the body of each of the next open messages, and its id if it shares an artifact.
    pub fn walk_open(
        &self,
        after: Option<OpenCursor>,
        mut visit: impl FnMut(Option<MessageId>, &str),
    ) -> Result<ControlFlow<(), OpenCursor>> {
        // In two parts, since SQLite would seek by the receiver alone.
        let sql = "SELECT id, body, receiver, position, artifact IS NOT NULL FROM messages
                   WHERE open AND receiver = ?1 AND position > ?2
                   UNION ALL
                   SELECT id, body, receiver, position, artifact IS NOT NULL FROM messages
                   WHERE open AND receiver > ?1
                   ORDER BY receiver, position LIMIT ?3";
        let (receiver, position) = after.unwrap_or_default();
        let batch = self.all(sql, params![receiver, position, BATCH as i64], |row| {
            visit(row.get::<_, bool>(4)?.then_some(parsed(row, 0)?), row.get_ref(1)?.as_str()?);
            Ok((row.get(2)?, row.get(3)?))
        })?;
        Ok(batch.into_iter().nth(BATCH - 1).map_or(Break(()), Continue))
    }
}

fn goes_on_after(deleted: usize) -> ControlFlow<()> {
    if deleted < BATCH { Break(()) } else { Continue(()) }
}
