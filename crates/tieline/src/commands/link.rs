//! The verbs that agents share with the person: `whoami` and `link …`.

use std::ffi::OsString;

use tieline_core::address::{OUTSIDE_AGENT, PERSON};
use tieline_core::{Code, Kind, MessageId, Permissions, Reason, Refusal, StateName, ViewReason, WaitReason};
use tieline_machine::client::Client;
use tieline_protocol::{Draft, FanOut, Helper, MessageView, Purpose, Receipt, Request, Step, Taken, verb};

use super::{Outcome, files, landing, team};
use crate::cli::{Delegate, Link, SETTLED_SHOWN, Send};
use crate::report::{DONE, FAILED, Report, STILL_WAITING, UNCONFIRMED};
use crate::{input, render};

/// The text form is read by a person or paid for by a model, so it has fewer than the JSON.
const MOST_IN_TEXT: u32 = 50;
const SETTLED_IN_TEXT: u32 = 10;

pub fn run(client: &Client, command: Link, json: bool) -> Outcome {
    match command {
        Link::Peers => peers(client),
        Link::Send(arguments) => send(client, draft(client, arguments)?),
        Link::Status { id: None, limit } if json => board_in_json(client, limit),
        Link::Status { id: None, limit } => board(client, limit),
        Link::Status { id: Some(id), .. } => status(client, id.whole(client)?),
        Link::Round { id, waiting } => team::round(client, id.whole(client)?, waiting.wanted()),
        Link::Inbox { step: false } => inbox(client),
        Link::Inbox { step: true } => Ok(step(client)),
        Link::Read { target, screen, since } => team::read(client, target, screen, since),
        Link::Share(share) => team::share(client, share),
        Link::Fetch { id } => team::fetch(client, id.whole(client)?, json),
        Link::Delegate(Delegate { agent, text, worktree, new, waiting, key }) => {
            refuse_mistyped_flag(&text)?;
            team::delegate(client, Helper { agent, worktree }, input::body(text)?, new, waiting.wanted(), key)
        }
        Link::Land { target, squash } => landing::request(client, target, squash),
        Link::Show { id } => show(client, id.whole(client)?),
        Link::Cancel { id } => cancel(client, id.whole(client)?),
        Link::Request { target, permissions } => request(client, target, permissions.into_iter().collect()),
    }
}

pub fn whoami(client: &Client) -> Outcome {
    let identity = client.call(verb::Whoami {})?;
    let text = match identity.terminal.as_ref().zip(identity.id) {
        None if identity.outside => {
            "You are an agent outside Tieline. You can send, and wait for the answer.".to_owned()
        }
        None => "You are the person.".to_owned(),
        Some((address, id)) => {
            let agent = identity.agent.as_deref().unwrap_or("no known agent");
            let links = render::links(identity.links_out.iter().chain(&identity.links_in));
            format!("You are {address} ({id}), running {agent}.\n{links}")
        }
    };
    Ok(Report::new(&identity, text))
}

pub fn peers(client: &Client) -> Outcome {
    let peers = client.call(verb::Peers {})?;
    Ok(Report::new(&peers, render::peers(&peers)))
}

fn draft(client: &Client, send: Send) -> Result<Draft, Refusal> {
    let Send { target, text, file, reply_to, ask, no_reply, attach, diff, now, waiting, key } = send;
    let usage = |cause: &str| Refusal::new(Code::Usage, cause, "Add --help to see the usage.");
    let mut words = [target, text].into_iter().flatten();
    words.clone().try_for_each(|word| refuse_mistyped_flag(&word))?;

    let wait = waiting.wanted();
    let purpose = match reply_to.map(|id| id.whole(client)).transpose()? {
        Some(to) if ask => Purpose::FollowUp { to, wait },
        Some(_) if wait.is_some() => {
            return Err(usage("A reply has no answer to --wait for, unless you add --ask."));
        }
        Some(to) => Purpose::Reply { to },
        None if ask => {
            return Err(usage("--ask goes with --reply-to. Any other message asks unless it is --no-reply."));
        }
        None => {
            let target = words.next().ok_or_else(|| usage("Name a <TARGET>, or give --reply-to."))?;
            let target = target.to_string_lossy().into_owned();
            if no_reply { Purpose::Note { target } } else { Purpose::Request { target, wait } }
        }
    };
    let mut concerns = Vec::new();
    let body = match (words.next(), file) {
        (Some(text), None) => input::body(text)?,
        (None, Some(file)) => {
            let content = files::read(client, &file)?;
            concerns.extend(content.concern);
            input::text(content.bytes)?
        }
        _ => return Err(usage("Give the message either as <TEXT> or with --file.")),
    };
    let attached = match attach {
        Some(file) => Some(files::read(client, &file)?),
        None if diff => Some(files::diff(client)?),
        None => None,
    };
    concerns.extend(attached.as_ref().and_then(|content| content.concern.clone()));
    let concern = (!concerns.is_empty()).then(|| concerns.join(" "));
    Ok(Draft { now, attachment: attached.map(files::attachment), concern, ..Draft::new(purpose, body, key) })
}

/// A text may start with a dash, as a list does. One that is nothing but a flag is a slip.
pub fn refuse_mistyped_flag(word: &OsString) -> Result<(), Refusal> {
    let name = word.to_str().and_then(|word| word.strip_prefix("--")).unwrap_or_default();
    if name.starts_with(char::is_alphabetic)
        && name.chars().all(|it| it.is_ascii_lowercase() || "-_".contains(it))
    {
        let next = "See --help. To send just that word, give it on standard input with `-`.";
        return Err(Refusal::new(Code::Usage, format!("There is no option `--{name}`."), next));
    }
    Ok(())
}

pub fn send(client: &Client, draft: Draft) -> Outcome {
    let wait = draft.purpose.wait();
    if let Purpose::Request { target, .. } | Purpose::Note { target } = &draft.purpose
        && team::names_several(target)
    {
        let targets = target.clone();
        let wants_answers = matches!(draft.purpose, Purpose::Request { .. });
        let Draft { body, key, now, attachment, concern, .. } = draft;
        return team::fan_out(
            client,
            FanOut { targets, body, key, wants_answers, now, wait, attachment, concern },
        );
    }
    post(client, verb::Send { draft }, wait.is_some(), receipt)
}

/// On a host that is cut off, a send is stored instead.
pub fn post<R: Request>(
    client: &Client,
    send: R,
    waited: bool,
    report: impl FnOnce(&R::Answer, bool) -> Report,
) -> Outcome {
    Ok(match client.call_or_store(send)? {
        Taken::ByHub(view) => report(&view, waited),
        Taken::Stored(stored) => {
            let text = format!(
                "queued. {}\nIt is stored here, and arrives only once. Do not send it again: any answer arrives as a new prompt.",
                stored.reason.text
            );
            Report { status: if waited { STILL_WAITING } else { DONE }, ..Report::new(&stored, text) }
        }
    })
}

pub fn receipt(receipt: &Receipt, waited: bool) -> Report {
    let message = &receipt.message;
    let answer = if waited { team::answer_to(message) } else { None };
    let (mut text, status) = match (answer, receipt_status(message)) {
        (Some(answer), _) => (render::whole(answer), DONE),
        (None, DONE) if message.kind == Kind::Request && is_held_by_failure(message) => {
            let prospect = "It stays open and the person has been told, so do not send it again.";
            (format!("{}\n{prospect}", render::status(message)), if waited { FAILED } else { DONE })
        }
        (None, DONE) if message.kind == Kind::Request && message.open => {
            let text = format!("{}\n{}", render::status(message), prospect(receipt));
            (text, if waited { STILL_WAITING } else { DONE })
        }
        (None, DONE) if waited => (render::status(message), FAILED),
        (None, status) => (render::status(message), status),
    };
    let left_out = message.artifact.iter().filter(|artifact| !artifact.left_out.is_empty());
    text.extend(left_out.map(|artifact| format!("\nThe diff leaves out {}.", artifact.left_out.join(", "))));
    text.extend(receipt.incoming.iter().map(|incoming| format!("\n\n{}", render::whole(incoming))));
    let delivers = handed(answer.into_iter().chain(&receipt.incoming));
    Report { status, delivers, ..Report::new(receipt, text) }
}

pub fn is_held_by_failure(message: &MessageView) -> bool {
    let failure = WaitReason::TurnFailed { words: String::new() };
    message.reason.as_ref().is_some_and(|reason| reason.code == failure.code())
}

pub fn receipt_status(message: &MessageView) -> u8 {
    match message.state {
        StateName::Unconfirmed => UNCONFIRMED,
        StateName::Cancelled | StateName::Failed => FAILED,
        StateName::Queued | StateName::Delivering | StateName::Delivered | StateName::Answered => DONE,
    }
}

fn prospect(Receipt { message, incoming }: &Receipt) -> &'static str {
    let closed = ViewReason::NoWayBack { from: String::new(), to: String::new() };
    if message.reason.as_ref().is_some_and(|reason| reason.code == closed.code()) {
        "Do not send it again. Only the person can open that link."
    } else if message.from == PERSON {
        "The answer will be in `tieline link inbox`."
    } else if message.from == OUTSIDE_AGENT {
        "Do not send it again. `link show` with its reply's id prints the answer, once `link status` lists that."
    } else if incoming.is_empty() {
        "Do not send it again or poll: the answer will arrive as a new prompt once you end your turn."
    } else {
        "Its answer will arrive later. The wait ended because this came for you:"
    }
}

/// For scripts. A low limit on the settled does not hide what is open.
fn board_in_json(client: &Client, settled: u32) -> Outcome {
    let board = client.call(verb::Board { most: settled.max(SETTLED_SHOWN), settled })?;
    Ok(Report::new(&board, ""))
}

pub fn board(client: &Client, settled: u32) -> Outcome {
    let board = client.call(verb::Board { most: MOST_IN_TEXT, settled: settled.min(SETTLED_IN_TEXT) })?;
    let more = if board.more { "\n\n`link status --json` has earlier ones." } else { "" };
    let section = |messages: &[MessageView]| match messages.is_empty() {
        true => " nothing.".to_owned(),
        false => messages.iter().map(|message| format!("\n{}", render::summary(message))).collect(),
    };
    let text = format!("Sent:{}\n\nWaiting for you:{}{more}", section(&board.sent), section(&board.waiting));
    Ok(Report::new(&board, text))
}

pub fn status(client: &Client, id: MessageId) -> Outcome {
    let message = client.call(verb::Status { id })?;
    Ok(Report::new(&message, render::summary(&message)))
}

pub fn inbox(client: &Client) -> Outcome {
    let messages = if client.call(verb::Whoami {})?.is_person() {
        unread(client)?
    } else {
        client.call(verb::Inbox {})?
    };
    let texts: Vec<String> = messages.iter().map(render::whole).collect();
    let text = if texts.is_empty() { "No message is waiting.".to_owned() } else { texts.join("\n\n") };
    Ok(Report { delivers: handed(&messages), ..Report::new(&messages, text) })
}

/// The person's come some at a time, and count as read only once they are printed.
fn unread(client: &Client) -> Result<Vec<MessageView>, Refusal> {
    let mut messages: Vec<MessageView> = Vec::new();
    loop {
        let more = client.call(verb::Unread { after: messages.last().map(|it| it.id) })?;
        if more.is_empty() {
            return Ok(messages);
        }
        messages.extend(more);
    }
}

/// It runs after every tool step, where an error of ours must not disturb the agent, nor undo `down`.
fn step(client: &Client) -> Report {
    let Step { messages, output } = if client.home().has_no_hub() {
        Step::default()
    } else {
        client.call(verb::Step {}).unwrap_or_default()
    };
    Report { delivers: handed(&messages), ..Report::new(&messages, output) }
}

pub fn show(client: &Client, id: MessageId) -> Outcome {
    // `Show` would mark the person's message read before it is printed. It is asked only why there is no text.
    let message = match client.call(verb::Status { id })? {
        message if message.body.is_some() => message,
        _ => client.call(verb::Show { id })?,
    };
    Ok(Report { delivers: handed([&message]), ..Report::new(&message, render::whole(&message)) })
}

pub fn cancel(client: &Client, id: MessageId) -> Outcome {
    let message = client.call(verb::Cancel { id })?;
    let status = if message.state == StateName::Cancelled { DONE } else { FAILED };
    Ok(Report { status, ..Report::new(&message, render::status(&message)) })
}

pub fn request(client: &Client, target: String, permissions: Permissions) -> Outcome {
    let link = client.call(verb::RequestLink { target, permissions })?;
    Ok(Report::new(&link, render::link(&link)))
}

pub fn handed<'a>(messages: impl IntoIterator<Item = &'a MessageView>) -> Vec<MessageId> {
    let is_taken = |message: &&MessageView| message.envelope.is_some() || message.to == PERSON;
    messages.into_iter().filter(is_taken).map(|message| message.id).collect()
}
