//! Choosing a folder for a project, finding a project's files, and saving those that are pasted.

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::{Query, State};
use serde::Deserialize;
use tieline_core::{ARTIFACT_LIMIT, Code, Refusal, TerminalId};
use tieline_engine::requests::{CheckProject, CompleteFolder, Folder, HostOf};
use tieline_protocol::{Bytes, FolderListing, Job, Place, Upload};

use super::{Answer, Hub};

#[derive(Deserialize)]
pub(super) struct Typed {
    #[serde(default)]
    path: String,
}

#[derive(Deserialize)]
pub(super) struct Search {
    folder: String,
    #[serde(default)]
    query: String,
}

#[derive(Deserialize)]
pub(super) struct Pasted {
    #[serde(default)]
    name: String,
    /// It is saved on this one's machine.
    terminal: Option<TerminalId>,
}

pub(super) async fn folders(
    State(hub): State<Hub>,
    Query(Typed { path }): Query<Typed>,
) -> Answer<FolderListing> {
    let Folder { host, path } = hub.run(CompleteFolder(path.trim().to_owned())).await?;
    let host = host.as_deref();
    let mut listing: FolderListing = hub.job(host, Job::ListFolders(path.into())).await?;
    let inside = listing.folders.iter_mut().map(|folder| &mut folder.path);
    for path in inside.chain([&mut listing.path]).chain(&mut listing.parent) {
        *path = Place { host, path }.to_string();
    }
    Ok(Json(listing))
}

pub(super) async fn find(
    State(hub): State<Hub>,
    Query(Search { folder, query }): Query<Search>,
) -> Answer<Vec<String>> {
    hub.run(CheckProject(folder.clone())).await?;
    let Place { host, path } = Place::of(&folder);
    Ok(Json(hub.job(host, Job::FindFiles { folder: path.to_owned(), query }).await?))
}

pub(super) async fn upload(
    State(hub): State<Hub>,
    Query(Pasted { name, terminal }): Query<Pasted>,
    body: Body,
) -> Answer<Upload> {
    let bytes = to_bytes(body, ARTIFACT_LIMIT as usize).await.map_err(|_| {
        let cause = "The file is over 25 MiB, or did not arrive whole.";
        Refusal::new(Code::BodyTooLarge, cause, "Give its path instead.")
    })?;
    let host = match terminal {
        Some(terminal) => hub.run(HostOf(terminal)).await?,
        None => None,
    };
    let path = hub.job(host.as_deref(), Job::SaveUpload { name, bytes: Bytes(bytes.into()) }).await?;
    Ok(Json(Upload { path }))
}
