//! Paired devices.

use rusqlite::{Row, params};
use tieline_core::DeviceId;
use tieline_protocol::{DeviceRole, Subscription};

use super::{Ledger, Result, from_optional_json, parsed, to_optional_json};

pub struct Device {
    pub id: DeviceId,
    pub name: String,
    pub role: DeviceRole,
    pub paired_at: i64,
    pub fingerprint: String,
    pub subscription: Option<Subscription>,
}

impl Ledger {
    pub fn device(&self, id: DeviceId) -> Result<Option<Device>> {
        self.one("SELECT * FROM devices WHERE id = ?", [id.to_string()], read)
    }

    pub fn device_with(&self, fingerprint: &str) -> Result<Option<Device>> {
        self.one("SELECT * FROM devices WHERE fingerprint = ?", [fingerprint], read)
    }

    pub fn devices(&self) -> Result<Vec<Device>> {
        self.all("SELECT * FROM devices ORDER BY paired_at", [], read)
    }

    pub fn save_device(
        &mut self,
        Device { id, name, role, paired_at, fingerprint, subscription }: &Device,
    ) -> Result<()> {
        self.run(
            "REPLACE INTO devices VALUES (?, ?, ?, ?, ?, ?)",
            params![
                id.to_string(),
                name,
                role.to_string(),
                paired_at,
                fingerprint,
                to_optional_json(subscription)?
            ],
        )
    }

    pub fn remove_device(&mut self, id: DeviceId) -> Result<()> {
        self.count_next_commit();
        self.run("DELETE FROM devices WHERE id = ?", [id.to_string()])
    }
}

fn read(row: &Row) -> Result<Device> {
    Ok(Device {
        id: parsed(row, "id")?,
        name: row.get("name")?,
        role: parsed(row, "role")?,
        paired_at: row.get("paired_at")?,
        fingerprint: row.get("fingerprint")?,
        subscription: from_optional_json(row, "subscription")?,
    })
}
