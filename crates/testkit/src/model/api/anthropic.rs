//! Anthropic's Messages API, for Claude Code.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Answer, Api, Tool, instructions, items, text, tool, typed_event};
use crate::model::{MODEL_NAME, Message};

pub struct Messages;

impl Api for Messages {
    fn system(&self, body: &Value) -> String {
        [text(&body["system"]) + "\n"].into_iter().chain(instructions(&body["messages"])).collect()
    }

    fn messages(&self, body: &Value) -> Vec<Message> {
        let mut messages = Vec::new();
        for message in items(&body["messages"]) {
            let content = &message["content"];
            if message["role"] == "assistant" {
                messages.push(Message::Assistant);
            } else if message["role"] == "user" {
                messages.extend(content.as_str().map(|text| Message::User(text.to_owned())));
                messages.extend(items(content).filter_map(|block| match block["type"].as_str()? {
                    "text" => Some(Message::User(text(&block["text"]))),
                    "tool_result" => Some(Message::ToolResult(text(&block["content"]))),
                    _ => None,
                }));
            }
        }
        messages
    }

    fn tools<'a>(&self, body: &'a Value) -> Vec<Tool<'a>> {
        items(&body["tools"]).filter_map(|declaration| tool(declaration, "input_schema")).collect()
    }

    fn whole(&self, answer: &Answer) -> Value {
        let mut content = vec![json!({ "type": "text", "text": answer.text })];
        content.extend(answer.call.iter().map(|call| tool_use(answer, &call.name, &call.arguments)));
        message(answer, content, Some(stop_reason(answer)))
    }

    fn begin(&self, answer: &Answer) -> Vec<Event> {
        let start = json!({ "type": "message_start", "message": message(answer, Vec::new(), None) });
        vec![typed_event(start), block_start(0, json!({ "type": "text", "text": "" }))]
    }

    fn words(&self, _: &Answer, text: &str) -> Event {
        block_delta(0, json!({ "type": "text_delta", "text": text }))
    }

    fn end(&self, answer: &Answer) -> Vec<Event> {
        let mut events = vec![block_stop(0)];
        if let Some(call) = &answer.call {
            events.extend([
                block_start(1, tool_use(answer, &call.name, &json!({}))),
                block_delta(
                    1,
                    json!({ "type": "input_json_delta", "partial_json": call.arguments.to_string() }),
                ),
                block_stop(1),
            ]);
        }
        let delta = json!({ "stop_reason": stop_reason(answer), "stop_sequence": null });
        events.push(typed_event(
            json!({ "type": "message_delta", "delta": delta, "usage": { "output_tokens": 1 } }),
        ));
        events.push(typed_event(json!({ "type": "message_stop" })));
        events
    }
}

fn message(answer: &Answer, content: Vec<Value>, stop_reason: Option<&str>) -> Value {
    json!({
        "id": answer.id("msg"),
        "type": "message",
        "role": "assistant",
        "model": MODEL_NAME,
        "content": content,
        "stop_reason": stop_reason,
        "stop_sequence": null,
        "usage": { "input_tokens": 1, "output_tokens": 1 },
    })
}

fn tool_use(answer: &Answer, name: &str, input: &Value) -> Value {
    json!({ "type": "tool_use", "id": answer.id("toolu"), "name": name, "input": input })
}

fn stop_reason(answer: &Answer) -> &'static str {
    if answer.call.is_some() { "tool_use" } else { "end_turn" }
}

fn block_start(index: u8, block: Value) -> Event {
    typed_event(json!({ "type": "content_block_start", "index": index, "content_block": block }))
}

fn block_delta(index: u8, delta: Value) -> Event {
    typed_event(json!({ "type": "content_block_delta", "index": index, "delta": delta }))
}

fn block_stop(index: u8) -> Event {
    typed_event(json!({ "type": "content_block_stop", "index": index }))
}
