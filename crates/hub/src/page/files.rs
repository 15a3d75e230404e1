//! Choosing a folder for a project, finding a project's files, and saving those that are pasted.

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::{Query, State};
use serde::Deserialize;
use tieline_core::{Code, Refusal, TerminalId};

use super::{Answer, Hub};
use crate::api::{Bytes, FolderListing, Upload};
use crate::artifact;
use crate::machine::{Job, Place};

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
    let (typed, host) = (path.clone(), Place::of(path.trim()).host);
    let (machine, path) = hub.inbox.ask(move |engine| engine.locate_folder(Place::of(typed.trim()))).await?;
    let mut listing: FolderListing = machine.ask(Job::ListFolders(path.into())).await?;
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
    let job = Job::FindFiles { folder: Place::of(&folder).path.to_owned(), query };
    let machine =
        hub.inbox.ask(move |engine| engine.machine(Place::of(&engine.find_project(&folder)?.folder).host));
    Ok(Json(machine.await?.ask(job).await?))
}

pub(super) async fn upload(
    State(hub): State<Hub>,
    Query(Pasted { name, terminal }): Query<Pasted>,
    body: Body,
) -> Answer<Upload> {
    let bytes = to_bytes(body, artifact::LIMIT as usize).await.map_err(|_| {
        let cause = "The file is over 25 MiB, or did not arrive whole.";
        Refusal::new(Code::BodyTooLarge, cause, "Give its path instead.")
    })?;
    let machine =
        hub.inbox.ask(move |engine| terminal.map_or(engine.machine(None), |id| engine.machine_of(id)));
    Ok(Json(Upload { path: machine.await?.ask(Job::SaveUpload { name, bytes: Bytes(bytes.into()) }).await? }))
}
