//! The other machines that the person has added.

use rusqlite::{Row, params};
use tieline_agents::Contracts;
use tieline_protocol::{HostEntry, environment};

use super::{Ledger, Result, from_json, to_json};

impl Ledger {
    pub fn hosts(&self) -> Result<Vec<HostEntry>> {
        self.all("SELECT * FROM hosts", [], read)
    }

    pub fn save_host(&mut self, host: &HostEntry, contracts: &Contracts) -> Result<()> {
        let mut kept = environment::without_secrets(&host.environment, contracts);
        // Without it a later hub could not log in by itself.
        kept.extend(host.environment.clone().remove_entry("SSH_AUTH_SOCK"));
        let environment = to_json(&kept)?;
        let survey = to_json(&host.survey)?;
        self.run(
            "REPLACE INTO hosts VALUES (?, ?, ?, ?, ?, ?)",
            params![host.name, host.target, host.program, host.outpost, environment, survey],
        )
    }

    pub fn remove_host(&mut self, name: &str) -> Result<()> {
        self.run("DELETE FROM hosts WHERE name = ?", [name])
    }
}

fn read(row: &Row) -> Result<HostEntry> {
    Ok(HostEntry {
        name: row.get("name")?,
        target: row.get("target")?,
        program: row.get("program")?,
        outpost: row.get("outpost")?,
        environment: from_json(row, "environment")?,
        survey: from_json(row, "survey")?,
    })
}
