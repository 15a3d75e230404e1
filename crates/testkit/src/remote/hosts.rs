//! The orders about hosts, which exist only on Linux.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Handles;
use crate::World;

/// For the host of a given name.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum HostOrder {
    /// Unless it is `added`, it is only an SSH target of that name.
    Make {
        added: bool,
    },
    Project {
        name: String,
    },
    /// Where the test finds the host's file.
    OnDisk {
        path: PathBuf,
    },
    Run {
        command: String,
    },
    StartFake {
        project: PathBuf,
        name: String,
    },
    FindFake {
        target: String,
    },
    Cut,
    Mend,
}

impl Handles {
    pub(super) fn obey_on_host(&mut self, world: &World, name: &str, order: HostOrder) -> Value {
        let host =
            || world.hosts.lock().iter().find(|host| host.name() == name).expect("such a host").clone();
        match order {
            HostOrder::Make { added } => {
                let host = if added { world.host(name) } else { world.unadded_host(name) };
                json!({ "home": host.home() })
            }
            HostOrder::Project { name } => json!(host().project(&name)),
            HostOrder::OnDisk { path } => json!(host().on_disk(path)),
            HostOrder::Run { command } => json!(host().run(&command)),
            HostOrder::StartFake { project, name } => {
                self.keep_fake(world, world.fake_on(&host(), project, &name), None)
            }
            HostOrder::FindFake { target } => {
                self.keep_fake(world, world.find_fake_on(&host(), &target), None)
            }
            HostOrder::Cut => {
                host().wire().cut();
                Value::Null
            }
            HostOrder::Mend => {
                host().wire().mend();
                Value::Null
            }
        }
    }
}
