//! Each terminal's Agent Input: its draft and its history.

use rusqlite::params;
use tieline_core::TerminalId;
use tieline_protocol::Editor;

use super::{Ledger, Result, first_column};

/// As far back as anybody pages with an arrow key.
const HISTORY_LENGTH: u32 = 100;

impl Ledger {
    pub fn editor(&self, terminal: TerminalId) -> Result<Editor> {
        let sql = "SELECT text FROM prompts WHERE terminal = ? ORDER BY position DESC";
        Ok(Editor {
            draft: self.draft(terminal)?,
            history: self.all(sql, [terminal.to_string()], first_column)?,
        })
    }

    pub fn draft(&self, terminal: TerminalId) -> Result<String> {
        let sql = "SELECT text FROM drafts WHERE terminal = ?";
        Ok(self.one(sql, [terminal.to_string()], first_column)?.unwrap_or_default())
    }

    pub fn drafts(&self) -> Result<Vec<String>> {
        self.all("SELECT text FROM drafts", [], first_column)
    }

    pub fn save_draft(&mut self, terminal: TerminalId, text: &str) -> Result<()> {
        self.run("REPLACE INTO drafts VALUES (?, ?)", [&terminal.to_string(), text])
    }

    pub fn forget_editor(&mut self, terminal: TerminalId) -> Result<()> {
        self.run("DELETE FROM drafts WHERE terminal = ?", [terminal.to_string()])?;
        self.run("DELETE FROM prompts WHERE terminal = ?", [terminal.to_string()])
    }

    pub fn add_to_history(&mut self, terminal: TerminalId, text: &str) -> Result<()> {
        let id = terminal.to_string();
        self.run(
            "DELETE FROM prompts WHERE terminal = ?1 AND (text = ?2 OR position NOT IN
                 (SELECT position FROM prompts WHERE terminal = ?1 ORDER BY position DESC LIMIT ?3))",
            params![id, text, HISTORY_LENGTH - 1],
        )?;
        self.run("INSERT INTO prompts (terminal, text) VALUES (?, ?)", [&id, text])
    }
}
