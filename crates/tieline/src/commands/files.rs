//! The files that a send takes along. They are read here, so that a sandbox has its say and the hub
//! opens nothing for an agent.

use std::env;
use std::path::{Path, PathBuf};

use tieline_core::Refusal;
use tieline_hub::api::{Attachment, Bytes, Identity, Verb};
use tieline_hub::artifact::{self, Content};
use tieline_hub::client::Client;
use tieline_hub::launch::project_around;

/// An agent's must lie in its own project or the temp folder.
pub fn read(client: &Client, file: &Path) -> Result<Attachment, Refusal> {
    let allowed = agents_folder(client)?.map(|own| [vec![own], artifact::temp_folders()].concat());
    artifact::read_file(file, allowed.as_deref()).map(attachment)
}

pub fn diff(client: &Client) -> Result<Attachment, Refusal> {
    artifact::read_diff(&agents_folder(client)?.map_or_else(project_here, Ok)?).map(attachment)
}

pub fn project_here() -> Result<PathBuf, Refusal> {
    project_around(&env::current_dir().map_err(|error| Refusal::io("This folder cannot be used", error))?)
}

/// None for the person.
fn agents_folder(client: &Client) -> Result<Option<PathBuf>, Refusal> {
    Ok(client.call::<Identity>(Verb::Whoami)?.folder.map(PathBuf::from))
}

fn attachment(Content { name, bytes }: Content) -> Attachment {
    Attachment { name, bytes: Bytes(bytes) }
}
