//! Opening and reaching a terminal from the page.

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Path, State};
use axum::response::Response;
use tieline_core::TerminalId;

use super::channel::Channel;
use super::{Answer, Hub, Refused, pane};
use crate::api::{NewTerminal, PersonVerb, Surroundings, TerminalView};
use crate::keepers;

#[derive(serde::Deserialize)]
pub(super) struct Opening {
    #[serde(flatten)]
    new: NewTerminal,
    #[serde(flatten)]
    surroundings: Surroundings,
}

pub(super) async fn open(
    State(hub): State<Hub>,
    opening: Result<Json<Opening>, JsonRejection>,
) -> Answer<TerminalView> {
    let Json(Opening { new, surroundings }) = opening?;
    // A handler is dropped when its page reloads, which must not leave a terminal half started.
    let opened = tokio::spawn(async move {
        let launch = hub.inbox.ask(move |engine| engine.plan_terminal(&new, &surroundings)).await?;
        hub.inbox.open(launch).await
    });
    Ok(Json(opened.await.expect("starting a terminal does not panic")?.0))
}

pub(super) async fn view(
    State(hub): State<Hub>,
    Path(id): Path<TerminalId>,
    channel: Channel,
) -> Result<Response, Refused> {
    let keeper =
        keepers::reach(&hub.home, &hub.inbox.order(PersonVerb::Locate { target: id.into() }).await?).await?;
    let role = channel.session().map(|session| session.role);
    Ok(channel.open(move |page, frames| pane::bridge(page, frames, keeper, role)))
}
