//! Projects, and the layout that the person gave each.

use rusqlite::Row;
use tieline_core::layout::Layout;

use super::{Ledger, Result, from_json, to_json};

pub struct Project {
    pub folder: String,
    pub layout: Layout,
}

impl Ledger {
    pub fn project(&self, folder: &str) -> Result<Option<Project>> {
        self.one("SELECT * FROM projects WHERE folder = ?", [folder], read)
    }

    /// In the order in which they were added.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.all("SELECT * FROM projects ORDER BY rowid", [], read)
    }

    pub fn save_project(&mut self, Project { folder, layout }: &Project) -> Result<()> {
        let sql = "INSERT INTO projects VALUES (?1, ?2) ON CONFLICT DO UPDATE SET layout = ?2";
        self.run(sql, [folder, &to_json(layout)?])
    }

    pub fn remove_project(&mut self, folder: &str) -> Result<()> {
        self.run("DELETE FROM projects WHERE folder = ?", [folder])
    }
}

fn read(row: &Row) -> Result<Project> {
    Ok(Project { folder: row.get("folder")?, layout: from_json(row, "layout")? })
}
