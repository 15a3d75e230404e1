//! OpenAI's Responses API, for Codex, whose models reach the shell through a tool that runs JavaScript.

use axum::response::sse::Event;
use serde_json::{Value, json};

use super::{Answer, Api, Tool, instructions, items, text, tool, typed_event};
use crate::model::{MODEL_NAME, Message};

pub struct Responses;

impl Api for Responses {
    fn system(&self, body: &Value) -> String {
        [text(&body["instructions"]) + "\n"].into_iter().chain(instructions(&body["input"])).collect()
    }

    fn messages(&self, body: &Value) -> Vec<Message> {
        let read = |item: &Value| match (item["type"].as_str(), item["role"].as_str()) {
            (Some("custom_tool_call_output" | "function_call_output"), _) => {
                Some(Message::ToolResult(text(&item["output"])))
            }
            (Some("custom_tool_call" | "function_call"), _) | (_, Some("assistant")) => {
                Some(Message::Assistant)
            }
            (_, Some("user")) => Some(Message::User(text(&item["content"]))),
            _ => None,
        };
        items(&body["input"]).filter_map(read).collect()
    }

    fn tools<'a>(&self, body: &'a Value) -> Vec<Tool<'a>> {
        // The request for a title declares tools too, but demands an answer in a fixed format.
        let input = if body["text"]["format"].is_null() { &body["input"] } else { &Value::Null };
        let namespaces = items(input).flat_map(|item| items(&item["tools"]));
        let tools_of = |namespace: &'a Value| {
            let declared = items(&namespace["tools"]).filter_map(|it| tool(it, "parameters"));
            declared.map(|tool| Tool { namespace: namespace["name"].as_str(), ..tool })
        };
        namespaces.flat_map(tools_of).collect()
    }

    fn whole(&self, answer: &Answer) -> Value {
        let mut response = response(answer, "completed", output(answer));
        response["usage"] = json!({ "input_tokens": 1, "output_tokens": 1, "total_tokens": 2 });
        response
    }

    fn begin(&self, answer: &Answer) -> Vec<Event> {
        let created =
            json!({ "type": "response.created", "response": response(answer, "in_progress", Vec::new()) });
        vec![typed_event(created), item_event("added", 0, message(answer, json!([])))]
    }

    fn words(&self, answer: &Answer, text: &str) -> Event {
        typed_event(json!({
            "type": "response.output_text.delta",
            "item_id": answer.id("msg"),
            "output_index": 0,
            "content_index": 0,
            "delta": text,
        }))
    }

    fn end(&self, answer: &Answer) -> Vec<Event> {
        let done =
            output(answer).into_iter().enumerate().map(|(index, item)| item_event("done", index, item));
        done.chain([typed_event(json!({ "type": "response.completed", "response": self.whole(answer) }))])
            .collect()
    }
}

fn response(answer: &Answer, status: &str, output: Vec<Value>) -> Value {
    json!({
        "id": answer.id("resp"),
        "object": "response",
        "model": MODEL_NAME,
        "status": status,
        "output": output,
    })
}

fn output(answer: &Answer) -> Vec<Value> {
    let said = message(answer, json!([{ "type": "output_text", "text": answer.text, "annotations": [] }]));
    let call = answer.call.iter().map(|call| match &call.arguments {
        Value::String(script) => json!({
            "type": "custom_tool_call",
            "id": answer.id("ctc"),
            "call_id": answer.id("call"),
            "name": call.name,
            "input": script,
        }),
        arguments => json!({
            "type": "function_call",
            "call_id": answer.id("call"),
            "namespace": call.namespace,
            "name": call.name,
            "arguments": arguments.to_string(),
        }),
    });
    [said].into_iter().chain(call).collect()
}

fn message(answer: &Answer, content: Value) -> Value {
    json!({ "type": "message", "id": answer.id("msg"), "role": "assistant", "content": content })
}

fn item_event(stage: &str, index: usize, item: Value) -> Event {
    typed_event(
        json!({ "type": format!("response.output_item.{stage}"), "output_index": index, "item": item }),
    )
}
