//! An artifact's bytes, for the page to preview or save.

use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use tieline_core::MessageId;
use tieline_protocol::verb;

use super::{Hub, Refused};

/// An agent wrote them, so a browser must never take them for a document of ours.
pub(super) async fn serve(
    State(hub): State<Hub>,
    Path(id): Path<MessageId>,
) -> Result<impl IntoResponse, Refused> {
    let bytes = hub.ask(verb::Fetch { id }).await?;
    Ok(([(CONTENT_TYPE, "application/octet-stream"), (CONTENT_DISPOSITION, "attachment")], bytes.0))
}
