//! Opening and reaching a terminal from the page.

use axum::extract::rejection::JsonRejection;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::Response;
use axum::{Extension, Json};
use tieline_core::TerminalId;

use super::{Answer, Hub, LONGEST_MESSAGE, PROTOCOL, Refused, pane};
use crate::api::{NewTerminal, PersonVerb, Surroundings, TerminalView};
use crate::engine::Visitor;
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
    visitor: Option<Extension<Visitor>>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refused> {
    let keeper =
        keepers::reach(&hub.home, &hub.inbox.order(PersonVerb::Locate { target: id.into() }).await?).await?;
    let (role, line) =
        visitor.map(|Extension(visitor)| (Some(visitor.role), visitor.line)).unwrap_or_default();
    Ok(upgrade.protocols([PROTOCOL]).max_message_size(LONGEST_MESSAGE).on_upgrade(async move |socket| {
        line.run_until_cancelled(pane::bridge(socket, keeper, role)).await;
    }))
}
