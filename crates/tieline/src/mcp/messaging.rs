//! The three tools that a launch gives an agent. They are approved beforehand and run outside its sandbox,
//! so none names a file or starts a program. Their definitions are in every request to the model.

use std::fs::File;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolResult;
use rmcp::{ServerHandler, schemars, tool, tool_handler, tool_router};
use serde::Deserialize;
use tieline_agents::TOOLS_LISTED;
use tieline_core::{Code, MessageId, Refusal};
use tieline_machine::client::Client;
use tieline_protocol::{Draft, Owed, Purpose, Ticket, verb};

use super::{Context, call};
use crate::commands::link;

#[derive(Clone)]
pub struct Tools(pub Client);

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Answer {
    id: String,
    text: String,
    /// You want an answer in turn.
    #[serde(default)]
    ask: bool,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Question {
    /// PROJECT/NAME, or person.
    target: String,
    text: String,
    /// You want no answer.
    #[serde(default)]
    no_reply: bool,
}

#[tool_router]
impl Tools {
    #[tool(description = "Answer the Tieline message with this id. Any text goes as it is.")]
    async fn link_reply(&self, Parameters(answer): Parameters<Answer>, context: Context) -> CallToolResult {
        let reply = move |client: &Client| {
            let to = answered_id(client, &answer.id)?;
            let purpose =
                if answer.ask { Purpose::FollowUp { to, wait: None } } else { Purpose::Reply { to } };
            link::send(client, Draft::new(purpose, answer.text, None))
        };
        call(&self.0, context, reply).await.0
    }

    #[tool(description = "Ask another live agent. Its answer arrives later as a new prompt.")]
    async fn link_send(
        &self,
        Parameters(question): Parameters<Question>,
        context: Context,
    ) -> CallToolResult {
        let Question { target, text, no_reply } = question;
        let purpose =
            if no_reply { Purpose::Note { target } } else { Purpose::Request { target, wait: None } };
        call(&self.0, context, |client| link::send(client, Draft::new(purpose, text, None))).await.0
    }

    #[tool(description = "List the other live agents.", annotations(read_only_hint = true))]
    async fn link_peers(&self, context: Context) -> CallToolResult {
        call(&self.0, context, link::peers).await.0
    }
}

impl Tools {
    /// The agent asks for it first as it lists the tools. Until then no message may name them.
    fn router(&self) -> ToolRouter<Self> {
        if let Some(terminal) = Ticket::from_environment().as_ref().and_then(Ticket::terminal) {
            File::create_new(self.0.home().files(terminal).join(TOOLS_LISTED)).ok();
        }
        Self::tool_router()
    }
}

#[tool_handler(name = "tieline", router = self.router())]
impl ServerHandler for Tools {}

/// Models garble ids. What is no id at all is taken for the only request that it can mean, if there is one.
fn answered_id(client: &Client, given: &str) -> Result<MessageId, Refusal> {
    given.parse().or_else(|error| {
        let Owed { requests, is_unmistakable } = client.call(verb::Owed {})?;
        let listed: Vec<String> = requests.iter().map(MessageId::to_string).collect();
        let next = match requests[..] {
            [only] if is_unmistakable => return Ok(only),
            [] => "Give the id from the first line of the message.".to_owned(),
            _ => format!("These requests await your answer: {}.", listed.join(", ")),
        };
        Err(Refusal::new(Code::Usage, format!("id: {error}."), next))
    })
}
