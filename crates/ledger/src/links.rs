//! Links, the removed ones included.

use rusqlite::{Row, params};
use tieline_core::{Link, LinkId, TerminalId};

use super::{Ledger, Result, from_json, from_optional_json, parsed, to_json, to_optional_json};

impl Ledger {
    pub fn link(&self, id: LinkId) -> Result<Option<Link>> {
        self.one("SELECT * FROM links WHERE id = ?", [id.to_string()], read)
    }

    pub fn link_between(&self, from: TerminalId, to: TerminalId) -> Result<Option<Link>> {
        let sql = "SELECT * FROM links WHERE source = ? AND target = ?";
        self.one(sql, [from.to_string(), to.to_string()], read)
    }

    pub fn links(&self) -> Result<Vec<Link>> {
        self.all("SELECT * FROM links ORDER BY rowid", [], read)
    }

    pub fn links_of(&self, terminal: TerminalId) -> Result<Vec<Link>> {
        let sql = "SELECT * FROM links WHERE source = ?1 OR target = ?1 ORDER BY rowid";
        self.all(sql, [terminal.to_string()], read)
    }

    pub fn forget_links_of(&mut self, terminal: TerminalId) -> Result<()> {
        self.run("DELETE FROM links WHERE ? IN (source, target)", [terminal.to_string()])
    }

    pub fn save_link(&mut self, link: &Link) -> Result<()> {
        self.count_next_commit();
        self.run(
            "INSERT INTO links VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (source, target) DO UPDATE
             SET (mode, granted, requested, withheld, quarantine) = (?4, ?5, ?6, ?7, ?8)",
            params![
                link.id.to_string(),
                link.from.to_string(),
                link.to.to_string(),
                link.mode.to_string(),
                to_json(&link.granted)?,
                to_json(&link.requested)?,
                to_json(&link.withheld)?,
                to_optional_json(&link.quarantine)?,
            ],
        )
    }
}

fn read(row: &Row) -> Result<Link> {
    Ok(Link {
        id: parsed(row, "id")?,
        from: parsed(row, "source")?,
        to: parsed(row, "target")?,
        mode: parsed(row, "mode")?,
        granted: from_json(row, "granted")?,
        requested: from_json(row, "requested")?,
        withheld: from_json(row, "withheld")?,
        quarantine: from_optional_json(row, "quarantine")?,
    })
}
