//! One loopback server for a world's models. It tells the agents apart by their API keys, so that
//! agents of one kind can share their settings file, as a user's do.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response, Sse};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::{self, Runtime};

use super::api::{self, Answer, Api};
use super::turn::{Act, Turn};
use super::{Model, Script};
use crate::site::Site;

const HOLDING_WORDS: &str = "Working. ";

pub(crate) struct Server {
    pub url: String,
    accounts: Arc<Accounts>,
    _runtime: Runtime,
}

#[derive(Default)]
struct Accounts {
    by_key: Mutex<HashMap<String, Account>>,
    answers: AtomicU64,
}

#[derive(Clone)]
struct Account {
    script: Arc<Mutex<Script>>,
    /// Then a request without tools is a side request.
    offers_tools: bool,
}

impl Server {
    pub fn start() -> io::Result<Server> {
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let url = format!("http://{}", listener.local_addr()?);
        let accounts = Arc::new(Accounts::default());
        let routes = post(serve).fallback(StatusCode::NOT_FOUND).layer(DefaultBodyLimit::disable());
        let router = Router::new().route("/{*path}", routes).with_state(accounts.clone());
        runtime.spawn(axum::serve(listener, router).into_future());
        Ok(Server { url, accounts, _runtime: runtime })
    }

    /// A new model, and the API key that reaches it.
    pub fn open_account(&self, site: &Arc<Site>, agent: &str, offers_tools: bool) -> (Model, String) {
        let script = Arc::new(Mutex::new(Script::default()));
        let mut accounts = self.accounts.by_key.lock();
        let key = format!("test-key-{}", accounts.len());
        accounts.insert(key.clone(), Account { script: script.clone(), offers_tools });
        site.add_witness(format!("what the model of {agent} got"), {
            let script = script.clone();
            move || script.lock().log()
        });
        (Model { site: site.clone(), script }, key)
    }
}

async fn serve(
    State(accounts): State<Arc<Accounts>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Result<Response, StatusCode> {
    let api = api::at(uri.path()).ok_or(StatusCode::NOT_FOUND)?;
    let account = api_key(&headers).and_then(|key| accounts.by_key.lock().get(key).cloned());
    let account = account.ok_or(StatusCode::UNAUTHORIZED)?;

    let (request, tools) = api::read(api, uri.path(), &body);
    let is_side_request = account.offers_tools && tools.is_empty();
    let turn = if is_side_request { Turn::say("{}") } else { account.script.lock().answer(request) };
    let (text, call) = match turn.act {
        None => (turn.words, None),
        Some(Act::Run { command, outside_sandbox }) => {
            match api::shell_call(&tools, &command, outside_sandbox) {
                Some(call) => (turn.words, Some(call)),
                None => (format!("\n```bash\n{command}\n```\n"), None),
            }
        }
        Some(Act::Call { tool, arguments }) => (turn.words, Some(api::call(&tools, &tool, arguments))),
        Some(Act::Fail { status, words }) => return Ok(failure(status, &words)),
    };
    let answer = Answer { number: accounts.answers.fetch_add(1, Ordering::Relaxed), text, call };
    let released = turn.gate.map(|gate| gate.0.cancelled_owned());
    if body["stream"] == true || uri.path().ends_with(":streamGenerateContent") {
        return Ok(streamed(api, answer, released));
    }
    if let Some(released) = released {
        released.await;
    }
    Ok(Json(api.whole(&answer)).into_response())
}

/// In a shape that all four APIs' clients take their words from.
fn failure(status: u16, words: &str) -> Response {
    let status = StatusCode::from_u16(status).expect("the script gives an HTTP status");
    let code = if status == StatusCode::TOO_MANY_REQUESTS { "insufficient_quota" } else { "refused" };
    let error = json!({ "type": "error", "error": { "type": code, "code": code, "message": words } });
    (status, [("x-should-retry", "false")], Json(error)).into_response()
}

fn streamed(
    api: &'static dyn Api,
    mut answer: Answer,
    released: Option<impl Future<Output = ()> + Send + 'static>,
) -> Response {
    let mut opening = api.begin(&answer);
    opening.extend(released.is_some().then(|| api.words(&answer, HOLDING_WORDS)));
    let rest = async move {
        let words = api.words(&answer, &answer.text);
        if let Some(released) = released {
            released.await;
            answer.text.insert_str(0, HOLDING_WORDS);
        }
        stream::iter([words].into_iter().chain(api.end(&answer)))
    };
    let events = stream::iter(opening).chain(stream::once(rest).flatten());
    Sse::new(events.map(Ok::<_, Infallible>)).into_response()
}

fn api_key(headers: &HeaderMap) -> Option<&str> {
    let value = headers.get("authorization").or(headers.get("x-goog-api-key"))?.to_str().ok()?;
    Some(value.trim_start_matches("Bearer "))
}
