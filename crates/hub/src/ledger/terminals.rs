//! Terminals, open and closed.

use rusqlite::{Row, params};
use tieline_core::TerminalId;
use tieline_core::address::Address;

use super::{Ledger, Result, from_json, parsed, to_json};
use crate::api::Recipe;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terminal {
    pub address: Address,
    pub project_folder: String,
    pub generation: u32,
    /// The kind of agent that its command was, or was said to be.
    pub launched_agent: Option<String>,
    /// The kind of the latest agent process that was found in it.
    pub seen_agent: Option<String>,
    /// That process, until it is seen to have left.
    pub agent_pid: Option<u32>,
    pub keeper_pid: Option<u32>,
    pub program_pid: Option<u32>,
    pub closed_at: Option<i64>,
    pub recipe: Recipe,
}

impl Ledger {
    pub fn terminal(&self, id: TerminalId) -> Result<Option<Terminal>> {
        self.one("SELECT * FROM terminals WHERE id = ?", [id.to_string()], read)
    }

    pub fn terminal_named(&self, project_folder: &str, name: &str) -> Result<Option<Terminal>> {
        self.one(
            "SELECT * FROM terminals WHERE project_folder = ? AND name = ?",
            [project_folder, name],
            read,
        )
    }

    pub fn terminals(&self) -> Result<Vec<Terminal>> {
        self.all("SELECT * FROM terminals ORDER BY project, project_folder, name", [], read)
    }

    pub fn save_terminal(&self, terminal: &Terminal) -> Result<()> {
        self.run(
            "INSERT INTO terminals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT (id) DO UPDATE
             SET (name, generation, launched_agent, seen_agent, agent_pid, keeper_pid, program_pid, closed_at,
                  recipe) = (?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
            params![
                terminal.address.id.to_string(),
                terminal.project_folder,
                terminal.address.project,
                terminal.address.name,
                terminal.generation,
                terminal.launched_agent,
                terminal.seen_agent,
                terminal.agent_pid,
                terminal.keeper_pid,
                terminal.program_pid,
                terminal.closed_at,
                to_json(&terminal.recipe)?,
            ],
        )
    }

    /// Forgets a terminal that never started, unless somebody has already addressed it.
    pub fn discard_terminal(&self, id: TerminalId) -> Result<()> {
        self.run(
            "DELETE FROM terminals WHERE id = ?1
             AND NOT EXISTS (SELECT 1 FROM links WHERE ?1 IN (source, target))
             AND NOT EXISTS (SELECT 1 FROM messages WHERE via = ?1 OR (sender = 'person' AND receiver = ?1))",
            [id.to_string()],
        )
    }
}

fn read(row: &Row) -> Result<Terminal> {
    Ok(Terminal {
        address: Address { id: parsed(row, "id")?, project: row.get("project")?, name: row.get("name")? },
        project_folder: row.get("project_folder")?,
        generation: row.get("generation")?,
        launched_agent: row.get("launched_agent")?,
        seen_agent: row.get("seen_agent")?,
        agent_pid: row.get("agent_pid")?,
        keeper_pid: row.get("keeper_pid")?,
        program_pid: row.get("program_pid")?,
        closed_at: row.get("closed_at")?,
        recipe: from_json(row, "recipe")?,
    })
}
