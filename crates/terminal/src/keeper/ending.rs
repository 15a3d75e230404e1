//! How a program ended. A keeper leaves this in a file, since it may have no client to tell at that moment.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::protocol::Exit;
use crate::wire;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    /// `None` if the keeper was killed first.
    pub exit: Option<Exit>,
    /// The text of its last screen.
    pub screen: String,
}

impl Ending {
    pub fn read(file: &Path) -> Option<Self> {
        rmp_serde::from_slice(&fs::read(file).ok()?).ok()
    }

    pub(super) fn write(&self, file: &Path) -> io::Result<()> {
        fs::write(file, wire::encode(self))
    }
}
