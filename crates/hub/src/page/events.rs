//! The stream that feeds a page's store with the fields that changed.
//! A slow page skips to the latest, and so holds up nothing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::Message;
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use serde_json::Value;

use super::channel::{Channel, Incoming, Outgoing};
use super::{Hub, Refused, site};
use crate::runner::Workspaces;

/// Lets the page tell a quiet hub from a half-dead socket.
const HEARTBEAT: Duration = Duration::from_secs(10);

pub(super) async fn stream(State(hub): State<Hub>, channel: Channel) -> Result<Response, Refused> {
    let workspaces = hub.subscribe().await?;
    let is_device = channel.session().is_some();
    Ok(channel.open(async move |page, frames| {
        tokio::select! {
            _ = relay(page, frames, workspaces, is_device) => {}
            _ = site::keep_searching_for_agents(&hub) => {}
        }
    }))
}

async fn relay(
    mut page: Outgoing,
    mut frames: Incoming,
    mut workspaces: Workspaces,
    is_device: bool,
) -> Option<()> {
    let mut sent = Arc::new(Value::Null);
    loop {
        let text = tokio::select! {
            changed = workspaces.changed() => {
                changed.ok()?;
                let before = std::mem::replace(&mut sent, workspaces.borrow_and_update().clone());
                let news = sent.as_object()?.iter().filter(|&(field, value)| before.get(field) != Some(value));
                let news = news.filter(|(field, _)| !is_device || *field != "phone");
                serde_json::to_string(&news.collect::<BTreeMap<_, _>>()).ok()?
            }
            () = tokio::time::sleep(HEARTBEAT) => "\"heartbeat\"".into(),
            received = frames.next() => {
                received?;
                continue;
            }
        };
        page.send(Message::text(text)).await.ok()?;
    }
}
