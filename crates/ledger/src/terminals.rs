//! Terminals: open, closed and removed.

use std::cmp::Ordering;
use std::path::Path;

use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use tieline_agents::{Mode, Permission};
use tieline_core::address::Address;
use tieline_core::{MessageId, TerminalId};
use tieline_protocol::{Assignment, Place, Recipe, Review, Worktree};

use super::search::Renaming;
use super::{Ledger, Result, first_column, from_json, from_optional_json, parsed, to_json, to_optional_json};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terminal {
    pub address: Address,
    /// It is written as a [`Place`], so it names the host too.
    pub project_folder: String,
    /// Zero while it is only the place that a delegation keeps for its agent.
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
    pub assignment: Assignment,
    pub saved: Option<Saved>,
    pub delegation: Option<Delegated>,
    pub is_removed: bool,
    /// The time of the failed turn that no longer holds messages back.
    pub dismissed_failure: Option<i64>,
    /// How its program ended, as a shell reports it.
    pub exit_status: Option<u8>,
}

/// What it takes to bring back the agent that last ran in a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    pub agent: String,
    /// `None` until it has one that can be resumed.
    pub conversation: Option<String>,
    /// For one that was started by hand, which the terminal's own recipe does not start.
    pub recipe: Option<Recipe>,
    /// The latest that its screen showed.
    #[serde(default)]
    pub mode: Option<Mode>,
    /// A hub has seen all that it has shown so far.
    #[serde(default)]
    pub is_watched: bool,
    /// Its project has moved since the conversation began.
    #[serde(default)]
    pub has_moved: bool,
    /// Its present process has been seen to finish starting, which no later watcher need wait for again.
    #[serde(default)]
    pub has_settled: bool,
}

impl Saved {
    pub fn permission(&self) -> Permission<'_> {
        match &self.mode {
            _ if !self.is_watched => Permission::Unknown,
            Some(mode) => Permission::Seen(mode),
            None => Permission::AsStarted,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delegated {
    /// `None` for the person.
    pub by: Option<TerminalId>,
    pub task: MessageId,
    /// The model that the helper's role names, if any.
    pub model: Option<String>,
    pub wants_worktree: bool,
    /// The set-up that its task was last held for, as the person is shown it.
    #[serde(default)]
    pub review: Option<Review>,
}

impl Terminal {
    /// One that has yet to start.
    pub fn new(
        address: Address,
        project_folder: String,
        generation: u32,
        agent: Option<String>,
        recipe: Recipe,
    ) -> Self {
        Self {
            address,
            project_folder,
            generation,
            launched_agent: agent,
            seen_agent: None,
            agent_pid: None,
            keeper_pid: None,
            program_pid: None,
            closed_at: None,
            recipe,
            assignment: Assignment::default(),
            saved: None,
            delegation: None,
            is_removed: false,
            dismissed_failure: None,
            exit_status: None,
        }
    }

    /// `None` for the hub's own machine. All its paths and process ids are that machine's.
    pub fn host(&self) -> Option<&str> {
        Place::of(&self.project_folder).host
    }

    /// Whether a keeper that runs in this generation is one that it does not know of, or took for gone.
    pub fn has_lost_track_of(&self, generation: u32) -> bool {
        let has_vanished = self.closed_at.is_some() && self.exit_status.is_none();
        // An earlier one lives on if the terminal was restarted on the wrong machine.
        let is_lost = match generation.cmp(&self.generation) {
            Ordering::Less => self.closed_at.is_some(),
            Ordering::Equal => has_vanished,
            Ordering::Greater => true,
        };
        is_lost && !self.is_removed
    }

    pub fn conversation(&self) -> Option<&str> {
        self.saved.as_ref()?.conversation.as_deref()
    }

    /// The kind of agent that ran in it last, or that it was opened for.
    pub fn last_agent(&self) -> Option<&str> {
        self.saved.as_ref().map(|saved| saved.agent.as_str()).or(self.launched_agent.as_deref())
    }

    /// The worktree that it runs in, if one was made for it.
    pub fn worktree(&self) -> Option<&Worktree> {
        self.assignment.worktree.as_ref().filter(|it| Path::new(&self.recipe.folder).starts_with(&it.folder))
    }

    /// The top of the tree that it works in. A helper starts there, be it its own or its delegator's.
    pub fn root(&self) -> &Path {
        match self.worktree() {
            Some(worktree) => &worktree.folder,
            None if self.delegation.is_some() => self.recipe.folder.as_ref(),
            None => Place::of(&self.project_folder).path.as_ref(),
        }
    }
}

impl Ledger {
    pub fn terminal(&self, id: TerminalId) -> Result<Option<Terminal>> {
        self.one("SELECT * FROM terminals WHERE id = ?", [id.to_string()], read)
    }

    pub fn has_run_agent(&self, kind: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM terminals WHERE ?1 IN (launched_agent, seen_agent)", [kind])
    }

    /// For an id that did not come from a caller, and so must be there.
    pub fn known_terminal(&self, id: TerminalId) -> Result<Terminal> {
        self.terminal(id)?.ok_or_else(|| super::Error::missing(id))
    }

    pub fn terminal_named(&self, project_folder: &str, name: &str) -> Result<Option<Terminal>> {
        let sql = "SELECT * FROM terminals WHERE project_folder = ? AND name = ? AND NOT removed";
        self.one(sql, [project_folder, name], read)
    }

    /// Those that are open or closed.
    pub fn terminals(&self) -> Result<Vec<Terminal>> {
        let sql = "SELECT * FROM terminals WHERE generation > 0 AND NOT removed ORDER BY project, project_folder, name";
        self.all(sql, [], read)
    }

    /// Those of them that have this name or id.
    pub fn terminals_called(&self, word: &str) -> Result<Vec<Terminal>> {
        let sql = "SELECT * FROM terminals WHERE name = ?1 AND generation > 0 AND NOT removed
                   UNION ALL SELECT * FROM terminals WHERE id = ?1 AND generation > 0 AND NOT removed";
        self.all(sql, [word], read)
    }

    /// The terminals that delegations keep for agents that have yet to start.
    pub fn pending_helpers(&self) -> Result<Vec<Terminal>> {
        self.all("SELECT * FROM terminals WHERE generation = 0 AND NOT removed", [], read)
    }

    pub fn save_terminal(&mut self, terminal: &Terminal) -> Result<()> {
        self.run(
            "INSERT INTO terminals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18)
             ON CONFLICT (id) DO UPDATE
             SET (project_folder, project, name, generation, launched_agent, seen_agent, agent_pid, keeper_pid,
                  program_pid, closed_at, recipe, saved, delegation, removed, dismissed_failure, exit_status,
                  assignment)
                 = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18)",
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
                to_optional_json(&terminal.saved)?,
                to_optional_json(&terminal.delegation)?,
                terminal.is_removed,
                terminal.dismissed_failure,
                terminal.exit_status,
                to_json(&terminal.assignment)?,
            ],
        )
    }

    pub fn add_former_address(&mut self, address: &Address) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO former_addresses VALUES (?, ?)";
        self.run(sql, [address.id.to_string(), address.to_string()])
    }

    pub(crate) fn renamings(&self) -> Result<Vec<Renaming>> {
        let sql = "SELECT address, project || '/' || name FROM former_addresses CROSS JOIN terminals ON id = terminal";
        self.all(sql, [], |row| Ok(Renaming { former: row.get(0)?, present: row.get(1)? }))
    }

    pub fn last_screen(&self, id: TerminalId) -> Result<Option<String>> {
        self.one("SELECT text FROM last_screens WHERE terminal = ?", [id.to_string()], first_column)
    }

    pub fn save_last_screen(&mut self, id: TerminalId, text: Option<&str>) -> Result<()> {
        match text {
            Some(text) => self.run("REPLACE INTO last_screens VALUES (?, ?)", [&id.to_string(), text]),
            None => self.run("DELETE FROM last_screens WHERE terminal = ?", [id.to_string()]),
        }
    }

    /// Forgets a terminal that never started, unless somebody has already addressed it.
    pub fn discard_terminal(&mut self, id: TerminalId) -> Result<()> {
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
        assignment: from_json(row, "assignment")?,
        saved: from_optional_json(row, "saved")?,
        delegation: from_optional_json(row, "delegation")?,
        is_removed: row.get("removed")?,
        dismissed_failure: row.get("dismissed_failure")?,
        exit_status: row.get("exit_status")?,
    })
}
