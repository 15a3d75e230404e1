//! Opening, restarting and reaching a terminal from the page.

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::Response;
use tieline_core::{Refusal, TerminalId};

use super::terminal::Palette;
use super::{Answer, Hub, PROTOCOL, Refused, terminal};
use crate::api::{NewTerminal, PersonVerb, TerminalView};
use crate::launch::{self, Caller, Launch};
use crate::{Home, keepers};

impl Caller for Hub {
    fn home(&self) -> &Home {
        &self.home
    }

    async fn ask<View: serde::de::DeserializeOwned>(&self, verb: PersonVerb) -> Result<View, Refusal> {
        let view = self.inbox.call_as_person(verb.into()).await?;
        Ok(serde_json::from_value(view).expect("the hub understands its own views"))
    }
}

/// A request to start a program, with the colours of the page that will show it.
#[derive(serde::Deserialize)]
pub(super) struct Opening {
    #[serde(flatten)]
    new: NewTerminal,
    #[serde(flatten)]
    colours: Colours,
}

#[derive(Default, serde::Deserialize)]
pub(super) struct Colours {
    palette: Option<Palette>,
}

impl Colours {
    fn tell(self, launch: Launch) -> Launch {
        Launch { outer: self.palette.map(Into::into).unwrap_or_default(), ..launch }
    }
}

pub(super) async fn open(
    State(hub): State<Hub>,
    opening: Result<Json<Opening>, JsonRejection>,
) -> Answer<TerminalView> {
    let Json(Opening { new, colours }) = opening?;
    to_the_end(async move {
        let launch = hub.inbox.ask(move |engine| engine.plan_terminal(&new)).await?;
        Ok(launch::open(&hub, colours.tell(launch)).await?.0)
    })
    .await
}

pub(super) async fn restart(
    State(hub): State<Hub>,
    Path(id): Path<TerminalId>,
    body: Option<Json<Colours>>,
) -> Answer<TerminalView> {
    let Json(colours) = body.unwrap_or_default();
    to_the_end(async move {
        let launch = hub.inbox.ask(move |engine| engine.plan_restart(id)).await?;
        hub.ask::<TerminalView>(PersonVerb::Close { target: id.into() }).await?;
        Ok(launch::open(&hub, colours.tell(launch)).await?.0)
    })
    .await
}

pub(super) async fn view(
    State(hub): State<Hub>,
    Path(id): Path<TerminalId>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refused> {
    let keeper = keepers::reach(&hub.home, &hub.ask(PersonVerb::Locate { target: id.into() }).await?).await?;
    Ok(upgrade.protocols([PROTOCOL]).on_upgrade(|socket| terminal::bridge(socket, keeper)))
}

/// A handler is dropped when its page reloads, which must not leave a terminal half started.
async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T, Refusal>> + Send + 'static,
) -> Answer<T> {
    Ok(Json(tokio::spawn(work).await.expect("starting a terminal does not panic")?))
}
