//! Google's Gemini API, for Gemini CLI.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Answer, Api, Tool, event, items, text, tool};
use crate::model::Message;

pub struct Gemini;

impl Api for Gemini {
    fn system(&self, body: &Value) -> String {
        text(&body["systemInstruction"]["parts"])
    }

    fn messages(&self, body: &Value) -> Vec<Message> {
        let read = |content: &Value, part: &Value| match &part["functionResponse"]["response"] {
            _ if content["role"] == "model" => Message::Assistant,
            Value::Object(response) => Message::ToolResult(response.values().map(text).collect()),
            _ => Message::User(text(&part["text"])),
        };
        let contents = items(&body["contents"]);
        contents.flat_map(|content| items(&content["parts"]).map(|part| read(content, part))).collect()
    }

    fn tools<'a>(&self, body: &'a Value) -> Vec<Tool<'a>> {
        let declarations = items(&body["tools"]).flat_map(|group| items(&group["functionDeclarations"]));
        declarations.filter_map(|declaration| tool(declaration, "parametersJsonSchema")).collect()
    }

    fn whole(&self, answer: &Answer) -> Value {
        last_response(answer, &answer.text)
    }

    fn begin(&self, _: &Answer) -> Vec<Event> {
        Vec::new()
    }

    fn words(&self, answer: &Answer, text: &str) -> Event {
        event(response(answer, vec![json!({ "text": text })]))
    }

    fn end(&self, answer: &Answer) -> Vec<Event> {
        vec![event(last_response(answer, ""))]
    }
}

fn response(answer: &Answer, parts: Vec<Value>) -> Value {
    json!({
        "responseId": answer.id("response"),
        "candidates": [{ "index": 0, "content": { "role": "model", "parts": parts } }],
    })
}

fn last_response(answer: &Answer, text: &str) -> Value {
    let call = answer
        .call
        .iter()
        .map(|call| json!({ "functionCall": { "name": call.name, "args": call.arguments } }));
    let mut response = response(answer, [json!({ "text": text })].into_iter().chain(call).collect());
    response["candidates"][0]["finishReason"] = json!("STOP");
    response["usageMetadata"] =
        json!({ "promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2 });
    response
}
