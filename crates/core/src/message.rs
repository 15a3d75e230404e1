//! A message, its states, and what its sender, its receiver and the person may do with it.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};
use ts_rs::TS;

use crate::envelope::{PLACEHOLDER, TURN_LIMIT};
use crate::reason::DOUBT;
use crate::text::harmless;
use crate::{
    Artifact, CancelReason, Clearance, CloseReason, Code, FailReason, MessageId, Notice, Permission,
    Permissions, Reason, Refusal, TerminalId, UnconfirmedReason, WaitReason,
};

pub const BODY_LIMIT: usize = 1024 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub id: MessageId,
    pub kind: Kind,
    pub from: Party,
    pub to: Party,
    /// The terminal in whose Agent Input the person wrote it.
    pub via: Option<TerminalId>,
    pub reply_to: Option<MessageId>,
    pub body: String,
    /// What the sender wrote, if the person edited it.
    pub original_body: Option<String>,
    pub state: State,
    pub approved: bool,
    /// An earlier attempt put keys into the receiver, so evidence may come at any time.
    pub typed: bool,
    /// Milliseconds since the Unix epoch.
    pub sent_at: i64,
    /// It goes in the person's name, but the words are Tieline's.
    pub notice: Option<Notice>,
    /// The file that goes with it.
    pub artifact: Option<Artifact>,
    /// The first of the messages that one send made for several receivers.
    pub round: Option<MessageId>,
    /// It may reach a working agent between two tool steps.
    pub now: bool,
    /// Why nobody waits for this request's answer any more. One may still come.
    pub closed: Option<CloseReason>,
    /// Its sender sent no answer, and this is the final message of its turn.
    pub printed: bool,
    /// Why the person must approve it whatever its link says, as a sentence.
    pub concern: Option<String>,
    /// The person has begun to edit it, so nothing but their approval releases it.
    pub editing: bool,
    /// Its receiver was given only its start.
    pub cut: bool,
    /// A restored backup has it as held, and it may have been delivered since.
    pub in_doubt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Party {
    Person,
    Terminal(TerminalId),
    /// An agent that runs in no Tieline terminal. It has no links, and nothing can be typed into it.
    Outside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, TS)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Request,
    Note,
    Reply,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::EnumDiscriminants)]
#[serde(tag = "state", content = "detail", rename_all = "snake_case")]
#[strum_discriminants(name(StateName), derive(Serialize, Deserialize, Display, TS))]
#[strum_discriminants(serde(rename_all = "snake_case"), strum(serialize_all = "snake_case"))]
pub enum State {
    Queued(WaitReason),
    Delivering(Route),
    Delivered(Evidence),
    Answered(Evidence),
    Unconfirmed(UnconfirmedReason),
    Cancelled(CancelReason),
    Failed(FailReason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    Composer,
    /// Handed to the receiver's own `--wait` or `inbox`.
    Command,
    /// Offered at the receiver's [`Door`](crate::Door).
    Door,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr, TS)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Evidence {
    Transcript,
    Composer,
    Fetched,
    Reply,
    Person,
    /// A message to somebody with no terminal needs no more than to be on their board.
    Board,
}

impl Party {
    pub fn terminal(self) -> Option<TerminalId> {
        match self {
            Self::Person | Self::Outside => None,
            Self::Terminal(id) => Some(id),
        }
    }
}

impl Evidence {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Transcript => "The agent's transcript holds it.",
            Self::Composer => "The composer showed it, and cleared after Enter.",
            Self::Fetched => "The agent's own command printed it.",
            Self::Reply => "The agent answered it.",
            Self::Person => "The person marked it received.",
            Self::Board => "It is on its receiver's board.",
        }
    }
}

impl State {
    pub fn name(&self) -> StateName {
        self.into()
    }

    pub fn reason(&self) -> Option<&dyn Reason> {
        match self {
            Self::Queued(reason) => Some(reason),
            Self::Unconfirmed(reason) => Some(reason),
            Self::Cancelled(reason) => Some(reason),
            Self::Failed(reason) => Some(reason),
            Self::Delivering(_) | Self::Delivered(_) | Self::Answered(_) => None,
        }
    }

    pub fn evidence(&self) -> Option<Evidence> {
        match self {
            Self::Delivered(evidence) | Self::Answered(evidence) => Some(*evidence),
            _ => None,
        }
    }

    /// Why it is in this state, or on what evidence.
    pub fn sentence(&self) -> String {
        match self {
            Self::Delivering(Route::Composer) => "It is typed into the composer.".to_owned(),
            Self::Delivering(Route::Door) => "It is handed to the agent, with no typing.".to_owned(),
            Self::Delivering(Route::Command) => "It is handed to the agent's own command.".to_owned(),
            Self::Delivered(evidence) => evidence.sentence().to_owned(),
            Self::Answered(_) => "Its reply was delivered.".to_owned(),
            Self::Queued(reason) => reason.to_string(),
            Self::Unconfirmed(reason) => reason.to_string(),
            Self::Cancelled(reason) => reason.to_string(),
            Self::Failed(reason) => reason.to_string(),
        }
    }

    pub fn is_held(&self) -> bool {
        matches!(self, Self::Queued(reason) if reason.is_hold())
    }

    pub fn holds_helper(&self) -> bool {
        matches!(self, Self::Queued(reason) if reason.holds_helper())
    }

    /// Queued, and waiting only for its receiver.
    pub fn is_free(&self) -> bool {
        matches!(self, Self::Queued(reason) if !reason.is_hold())
    }

    /// Delivery has yet to end, one way or the other.
    pub fn is_on_its_way(&self) -> bool {
        matches!(self, Self::Queued(_) | Self::Delivering(_) | Self::Unconfirmed(_))
    }
}

impl Message {
    /// Queued, with nothing special about it.
    pub fn new(id: MessageId, kind: Kind, from: Party, to: Party, body: String, sent_at: i64) -> Self {
        Self {
            id,
            kind,
            from,
            to,
            via: None,
            reply_to: None,
            body,
            original_body: None,
            state: State::Queued(WaitReason::InLine),
            approved: false,
            typed: false,
            sent_at,
            notice: None,
            artifact: None,
            round: None,
            now: false,
            closed: None,
            printed: false,
            concern: None,
            editing: false,
            cut: false,
            in_doubt: false,
        }
    }

    /// A copy for whoever needs no text, which may have 1 MiB.
    pub fn without_texts(&self) -> Self {
        Self {
            body: String::new(),
            original_body: None,
            state: self.state.clone(),
            artifact: self.artifact.clone(),
            closed: self.closed.clone(),
            concern: self.concern.clone(),
            ..*self
        }
    }

    /// Why it waits or has ended, or else why it was closed.
    pub fn reason(&self) -> Option<&dyn Reason> {
        self.state.reason().or(self.closed.as_ref().map(|reason| reason as &dyn Reason))
    }

    /// What its link must grant.
    pub fn permissions(&self) -> Permissions {
        match (self.kind, &self.artifact) {
            (Kind::Request, None) => Permission::Ask.into(),
            (Kind::Request, Some(_)) => Permission::Ask | Permission::ShareArtifact,
            (Kind::Reply, Some(_)) => Permission::Send | Permission::ShareArtifact,
            (Kind::Note, Some(_)) => Permission::ShareArtifact.into(),
            (Kind::Note | Kind::Reply, None) => Permission::Send.into(),
        }
    }

    /// For a message from no terminal, which has no link to decide. One that outlived its agent is not
    /// typed into the next unasked.
    pub fn clearance(&self) -> Clearance {
        match (self.review(), &self.state) {
            (Some(review), _) => Clearance::Held(review),
            (None, State::Queued(WaitReason::Exited)) => Clearance::Held(WaitReason::Exited),
            (None, _) => self.clearance_if_unhindered(),
        }
    }

    /// One that has given up is not tried anyway, and keeps that reason.
    pub(crate) fn clearance_if_unhindered(&self) -> Clearance {
        let has_given_up = matches!(self.state, State::Queued(WaitReason::GaveUp { .. }));
        if self.editing && !has_given_up { Clearance::Held(WaitReason::Editing) } else { Clearance::Free }
    }

    /// The hold that lasts until the person has approved what is of concern in it.
    pub fn review(&self) -> Option<WaitReason> {
        let doubt = self.in_doubt.then_some(DOUBT);
        let concern = Vec::from_iter(self.concern.as_deref().into_iter().chain(doubt)).join(" ");
        (!self.approved && !concern.is_empty()).then_some(WaitReason::Review { concern })
    }

    pub fn awaits_answer(&self) -> bool {
        self.kind == Kind::Request && matches!(self.state, State::Delivered(_)) && self.closed.is_none()
    }

    /// The person's own words to the terminal that they wrote them in, which go without an envelope.
    pub fn is_own_prompt(&self) -> bool {
        self.via.is_some() && self.via == self.to.terminal()
    }

    /// The terminal that the person asked from, where its answer belongs.
    pub fn reply_channel(&self) -> Option<TerminalId> {
        if self.kind == Kind::Request { self.via } else { None }
    }

    /// Everybody who may know of it.
    pub fn concerns(&self, party: Party) -> bool {
        [Party::Person, self.from, self.to].contains(&party)
            || self.reply_channel().map(Party::Terminal) == Some(party)
    }

    /// Still on its way, or a request that nobody has answered.
    pub fn is_open(&self) -> bool {
        self.state.is_on_its_way() || self.awaits_answer()
    }

    /// A receiver never sees a body that the person has yet to approve, or turned down.
    pub fn is_readable_by(&self, reader: Party) -> bool {
        let released = match &self.state {
            State::Queued(reason) => !reason.is_hold(),
            State::Cancelled(_) | State::Failed(_) => false,
            _ => true,
        };
        self.concerns(reader) && (reader != self.to || released || self.typed)
    }

    pub fn check_replier(&self, replier: Party) -> Result<(), Refusal> {
        let id = self.id;
        if replier != self.to {
            let next = "`link status` lists the messages that wait for you.";
            return Err(Refusal::new(Code::NotYourMessage, format!("{id} was not sent to you."), next));
        }
        if !self.is_readable_by(replier) {
            return Err(self.not_readable());
        }
        Ok(())
    }

    pub fn not_readable(&self) -> Refusal {
        let cause = format!(
            "{} has not been released to you. {}",
            self.id,
            self.state.reason().map(ToString::to_string).unwrap_or_default()
        );
        let next = if self.state.is_on_its_way() {
            "If it is released, it will come to you by itself."
        } else {
            "It will not come, so do not wait for it."
        };
        Refusal::new(Code::NotApproved, cause, next)
    }

    /// Refuses an action that only fits the states named by `fits`.
    pub fn wrong_state(&self, fits: &str) -> Refusal {
        let cause =
            format!("{} is {}, and this works only on a message that is {fits}.", self.id, self.state.name());
        Refusal::new(Code::WrongState, cause, format!("`link status {}` shows where it stands.", self.id))
    }

    /// The state that a reply's delivery gives the message that it answers, if that is a change.
    pub fn answered(&self) -> Option<State> {
        match (self.kind, &self.state) {
            (Kind::Request, State::Delivered(evidence)) => Some(State::Answered(*evidence)),
            _ => None,
        }
    }
}

pub fn check_body(body: &str) -> Result<(), Refusal> {
    if body.len() > BODY_LIMIT {
        return Err(body_too_large());
    }
    if body.trim_start_matches('\u{FEFF}').trim().is_empty() {
        let next = "Give the text as an argument, or `-` to read it from standard input.";
        return Err(Refusal::new(Code::EmptyBody, "The message is empty.", next));
    }
    if has_zeroed_sector(body) {
        let cause = "The text has a block of zero bytes, as a damaged file does.";
        return Err(Refusal::new(Code::NotUtf8, cause, "Check where it came from, or share it as a file."));
    }
    Ok(())
}

/// No such body is accepted, so in a stored one this is a fault of the disk. SQLite does not check a row's content.
pub fn has_zeroed_sector(body: &str) -> bool {
    const SECTOR: usize = 512;
    body.as_bytes().split(|&byte| byte != 0).any(|zeros| zeros.len() >= SECTOR)
}

/// What comes of running an envelope's reply command as it stands is no answer.
pub fn check_answer(body: &str) -> Result<(), Refusal> {
    if body.trim().trim_matches(['\'', '"']) == PLACEHOLDER {
        let cause = format!("`{PLACEHOLDER}` only marks the place of the answer.");
        return Err(Refusal::new(Code::EmptyBody, cause, "Put your own words there."));
    }
    Ok(())
}

pub fn body_too_large() -> Refusal {
    Refusal::new(
        Code::BodyTooLarge,
        "The message is over 1 MiB.",
        "Put it in a file, and send that with --attach.",
    )
}

/// An own prompt has no envelope to be cut to size, or to keep its first character from being special.
pub fn check_own_prompt(body: &str) -> Result<(), Refusal> {
    if harmless(body).len() >= TURN_LIMIT {
        let next = "Attach the long part as a file.";
        return Err(Refusal::new(
            Code::BodyTooLarge,
            "A prompt to this terminal must be under 16 KiB.",
            next,
        ));
    }
    // It is judged as it would be typed, which is without a byte order mark.
    if harmless(body.trim()).trim_start().starts_with('!') {
        let cause = "Most agents run a prompt that starts with `!` as a shell command.";
        return Err(Refusal::new(
            Code::ShellCommand,
            cause,
            "Type it in the terminal itself, or start with a word.",
        ));
    }
    Ok(())
}
