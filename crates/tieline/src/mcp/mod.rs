//! `tieline-agent mcp`: the agent verbs as MCP tools. They say exactly what the commands print.

mod arguments;
mod messaging;
mod verbs;

use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tieline_core::Refusal;
use tieline_machine::client::Client;

use crate::commands::Outcome;
use crate::report::{DONE, FAILED, Report};

type Context = RequestContext<RoleServer>;

pub async fn serve(client: Client, only_messaging: bool) -> Outcome {
    if only_messaging {
        serve_tools(messaging::Tools(client.into_agent().using_only_the_socket())).await
    } else {
        serve_tools(verbs::Tools(client.into_agent())).await
    }
}

async fn serve_tools(tools: impl ServerHandler) -> Outcome {
    let failed = |error: &dyn std::fmt::Display| Refusal::io("The MCP session failed", error);
    let session = tools.serve(rmcp::transport::stdio()).await.map_err(|error| failed(&error))?;
    session.waiting().await.map_err(|error| failed(&error))?;
    Ok(Report::silent(DONE))
}

/// Returns what the command would print, as a tool's result and as JSON.
async fn call(
    client: &Client,
    context: Context,
    verb: impl FnOnce(&Client) -> Outcome + Send + 'static,
) -> (CallToolResult, Value) {
    let client = client.clone();
    let call = tokio::task::spawn_blocking(move || {
        // The result of a call that was cancelled reaches nobody.
        verb(&client).inspect(|report| {
            if !context.ct.is_cancelled() {
                report.acknowledge(&client);
            }
        })
    });
    let (text, view, failed) =
        match call.await.unwrap_or_else(|error| Err(Refusal::io("The tool failed", error))) {
            Ok(Report { json, text, status, .. }) => (text, json, status == FAILED),
            Err(refusal) => (refusal.to_string(), json!({ "error": refusal }), true),
        };
    let content = vec![ContentBlock::text(text)];
    (if failed { CallToolResult::error(content) } else { CallToolResult::success(content) }, view)
}
