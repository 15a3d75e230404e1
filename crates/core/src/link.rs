//! Links: who may send what to whom, and how much of that an agent can change by asking.

use std::collections::BTreeMap;

use enumset::{EnumSet, EnumSetType, enum_set};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use ts_rs::TS;

use crate::{CancelReason, Code, LinkId, LinkRequestReason, Message, Refusal, State, TerminalId, WaitReason};

/// So that one sender cannot starve the others.
pub const WAITING_LIMIT: u32 = 200;

pub type Permissions = EnumSet<Permission>;

pub const READING: Permissions = enum_set!(Permission::ReadScreen | Permission::ReadTranscript);
const TALKING: Permissions = enum_set!(Permission::Send | Permission::Ask);

#[derive(Debug, EnumSetType, Serialize, Deserialize, Display, EnumString, VariantNames, TS)]
#[enumset(serialize_repr = "list")]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Permission {
    Send,
    Ask,
    ShareArtifact,
    ReadScreen,
    ReadTranscript,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames, TS,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    Auto,
    Confirm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, TS)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LinkState {
    Requested,
    Active,
    Quarantined,
}

/// All that was ever decided for one direction between two terminals. It outlives its removal,
/// so that no agent can undo that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub id: LinkId,
    pub from: TerminalId,
    pub to: TerminalId,
    pub mode: Mode,
    pub granted: Permissions,
    /// Asked for, and waiting for the person.
    pub requested: Permissions,
    /// Left out, rejected or removed by the person: only they can grant these.
    pub withheld: Permissions,
    pub quarantine: Option<Quarantine>,
}

/// Nothing travels over the link until it is relinked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quarantine {
    pub reason: WaitReason,
    /// Each end that has left since, with the conversation that it was in.
    pub left: BTreeMap<TerminalId, Option<String>>,
}

/// What a link says to one queued message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Clearance {
    Free,
    Held(WaitReason),
    Closed,
}

impl Clearance {
    /// The state that it gives a message, where it has a say.
    pub fn applied_to(&self, state: &State) -> Option<State> {
        let State::Queued(reason) = state else { return None };
        match self {
            Self::Closed => Some(State::Cancelled(CancelReason::LinkRemoved)),
            _ if reason.holds_helper() => None,
            Self::Held(hold) => Some(State::Queued(hold.clone())),
            Self::Free => reason.is_hold().then_some(State::Queued(WaitReason::InLine)),
        }
    }
}

impl Link {
    /// A link that grants nothing yet.
    pub fn between(id: LinkId, from: TerminalId, to: TerminalId) -> Self {
        let none = Permissions::empty();
        Self {
            id,
            from,
            to,
            mode: Mode::Auto,
            granted: none,
            requested: none,
            withheld: none,
            quarantine: None,
        }
    }

    /// `None` while it neither grants nor asks for anything: to users there is then no link.
    pub fn state(&self) -> Option<LinkState> {
        match (self.granted.is_empty(), self.requested.is_empty()) {
            (true, true) => None,
            _ if self.quarantine.is_some() => Some(LinkState::Quarantined),
            (true, false) => Some(LinkState::Requested),
            (false, _) => Some(LinkState::Active),
        }
    }

    /// An agent asks for permissions. The mode is never its to change.
    pub fn request(&mut self, wanted: Permissions, auto_approve: bool) -> Result<(), Refusal> {
        if self.withheld == Permissions::all() {
            let next = "Only the person can bring it back, with `tieline connect`.";
            return Err(Refusal::new(Code::LinkRemoved, "The person removed this link.", next));
        }
        let missing = wanted - self.granted;
        if self.obstacle(missing, auto_approve).is_some() {
            self.requested |= missing;
        } else {
            self.grant(missing);
        }
        Ok(())
    }

    /// An agent sends a message, which asks for the link if need be. It never asks the person again
    /// for what they withheld: that takes an explicit request.
    pub fn request_for_message(&mut self, needed: Permissions, auto_approve: bool) -> Result<(), Refusal> {
        if self.granted.is_superset(needed) {
            return Ok(());
        }
        if let Some(withheld) = (self.withheld & needed).iter().next()
            && self.withheld != Permissions::all()
        {
            let cause = format!("The person withheld the `{withheld}` permission on this link.");
            let next = format!("Ask for it with `link request TARGET --for {withheld}`.");
            return Err(Refusal::new(Code::NotPermitted, cause, next));
        }
        self.request(needed | (Permission::Send - self.withheld), auto_approve)
    }

    /// A request that travels the other way opens this link for its answer, whatever auto-approve
    /// says, but never against the person's word.
    pub fn open_for_reply(&mut self) {
        self.grant(Permission::Send - self.withheld);
    }

    /// The person mentioned one end from the other. That too leaves their earlier word standing.
    pub fn open_for_mention(&mut self) {
        self.relink();
        self.grant(TALKING - self.withheld);
    }

    /// Why the request on this link waits for the person.
    pub fn waits_because(&self, auto_approve: bool) -> Option<LinkRequestReason> {
        if self.quarantine.is_some() { None } else { self.obstacle(self.requested, auto_approve) }
    }

    /// Auto-approve came on: grants what was waiting only for that.
    pub fn auto_approve(&mut self) {
        self.grant(self.requested - READING - self.withheld);
    }

    /// Grants the requested permissions, but only those that the person was shown.
    pub fn approve(&mut self, shown: Permissions) {
        self.grant(self.requested & shown);
    }

    pub fn reject(&mut self) {
        self.withheld |= self.requested;
        self.cancel_request();
    }

    pub fn cancel_request(&mut self) {
        self.requested.clear();
        self.quarantine.take_if(|_| self.granted.is_empty());
    }

    /// One end is no longer who the person approved. What was asked for lapses, and read access will
    /// be asked for afresh.
    pub fn quarantine(&mut self, end: TerminalId, conversation: Option<String>, reason: WaitReason) {
        let earlier = self.quarantine.take().map(|quarantine| quarantine.left);
        let lapsed = if earlier.is_some() { self.requested } else { Permissions::empty() };
        self.requested = (self.granted | lapsed) & READING;
        self.granted -= READING;
        let mut left = earlier.unwrap_or_default();
        left.entry(end).or_insert(conversation);
        self.quarantine = self.state().map(|_| Quarantine { reason, left });
    }

    /// Every end that left is back in the very conversation that it was linked in.
    pub fn is_as_before<'a>(&self, conversation_of: impl Fn(TerminalId) -> Option<&'a str>) -> bool {
        let is_back = |(&end, then): (&TerminalId, &Option<String>)| {
            then.is_some() && then.as_deref() == conversation_of(end)
        };
        self.quarantine.as_ref().is_some_and(|quarantine| quarantine.left.iter().all(is_back))
    }

    pub fn quarantined_because(&self) -> Option<WaitReason> {
        self.quarantine.as_ref().map(|quarantine| quarantine.reason.clone())
    }

    pub fn relink(&mut self) {
        self.quarantine = None;
    }

    /// Back to no link, though the person's word on its mode and on what they withheld stands.
    pub fn clear(&mut self) {
        (self.granted, self.requested, self.quarantine) = Default::default();
    }

    /// The person clears it, and with it their grant to read, which no team file then brings back unasked.
    pub fn discard(&mut self) {
        self.withheld |= (self.granted | self.requested) & READING;
        self.clear();
    }

    /// The person links two terminals for all but reading.
    pub fn open_for_teamwork(&mut self) {
        self.grant(!READING);
    }

    /// The person makes or changes the link. What they do not mention stays as it is.
    pub fn connect(&mut self, mode: Option<Mode>, permissions: Option<Permissions>) {
        // A quarantine has taken away all that the person chose for it, which was reading.
        let has_lapsed =
            !self.requested.is_empty() && self.requested.is_subset(READING) && !self.withheld.is_empty();
        match permissions {
            Some(chosen) => {
                self.granted = chosen;
                self.withheld = !chosen;
                self.requested = Permissions::empty();
            }
            None if self.granted.is_empty() && !has_lapsed => {
                self.withheld.clear();
                self.grant(TALKING | (self.requested - READING));
            }
            None => {}
        }
        self.mode = mode.unwrap_or(self.mode);
    }

    /// As [`Self::connect`], but whatever the person has withheld or asked to confirm stays so.
    pub fn connect_without_loosening(&mut self, mode: Option<Mode>, permissions: Option<Permissions>) {
        let mode = if self.mode == Mode::Confirm { None } else { mode };
        match permissions {
            Some(chosen) => self.connect(mode, Some(chosen - self.withheld)),
            None if self.withheld.is_empty() => self.connect(mode, None),
            None => self.mode = mode.unwrap_or(self.mode),
        }
    }

    /// Read access beyond what was granted `before` waits for the person.
    pub fn hold_new_reading(&mut self, before: Permissions) {
        let new = (self.granted - before) & READING;
        self.granted -= new;
        self.requested |= new;
    }

    /// The person grants or revokes one permission. Whatever else is asked for goes on waiting.
    pub fn permit(&mut self, permission: Permission, is_granted: bool) {
        self.grant(permission.into());
        if !is_granted {
            self.granted -= permission;
            self.withheld |= permission;
        }
    }

    pub fn disconnect(&mut self) {
        self.clear();
        self.connect(Some(Mode::Auto), Some(Permissions::empty()));
    }

    pub fn clearance(&self, message: &Message) -> Clearance {
        let missing = message.permissions() - self.granted;
        if !missing.is_empty() {
            return if self.requested.is_superset(missing) {
                Clearance::Held(self.quarantined_because().unwrap_or(WaitReason::LinkRequested))
            } else {
                Clearance::Closed
            };
        }
        // First, since an approval that is given for any other reason would release it unseen.
        if let Some(review) = message.review() {
            return Clearance::Held(review);
        }
        match (&message.state, self.quarantined_because()) {
            // Only its state says that the guard holds it, so nothing may take the place of that.
            (State::Queued(guard @ WaitReason::LoopGuard { .. }), quarantine)
                if !message.approved && (quarantine.is_some() || self.mode == Mode::Auto) =>
            {
                Clearance::Held(guard.clone())
            }
            (_, Some(quarantine)) => Clearance::Held(quarantine),
            _ if self.mode == Mode::Confirm && !message.approved => Clearance::Held(WaitReason::Approval),
            _ => message.clearance_if_unhindered(),
        }
    }

    fn grant(&mut self, permissions: Permissions) {
        self.granted |= permissions;
        self.requested -= permissions;
        self.withheld -= permissions;
    }

    fn obstacle(&self, wanted: Permissions, auto_approve: bool) -> Option<LinkRequestReason> {
        if wanted.is_empty() {
            None
        } else if !auto_approve {
            Some(LinkRequestReason::AutoApproveOff)
        } else if !wanted.is_disjoint(READING) {
            Some(LinkRequestReason::ReadAccess)
        } else {
            (!wanted.is_disjoint(self.withheld)).then_some(LinkRequestReason::Withheld)
        }
    }
}
