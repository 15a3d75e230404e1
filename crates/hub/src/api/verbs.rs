//! The commands.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tieline_core::layout::Layout;
use tieline_core::{MessageId, Mode, Permission, Permissions, TerminalId};
use ts_rs::TS;

use super::*;

/// How long `--wait` lasts for the person unless they say otherwise. An agent's is shorter.
pub const LONGEST_DEFAULT_WAIT: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Anyone(Verb),
    Person(PersonVerb),
}

/// For agents and the person. Each names the view that answers it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    /// [`Identity`]
    Whoami,
    /// [`TerminalView`]s
    Peers,
    /// [`Receipt`]
    #[ts(skip)]
    Send(Draft),
    /// [`Round`]
    #[ts(skip)]
    FanOut(FanOut),
    /// [`Round`] of the send that made this message.
    #[ts(skip)]
    Round {
        id: MessageId,
        wait: Option<Wait>,
    },
    /// [`Receipt`]
    #[ts(skip)]
    Share(Sharing),
    /// [`Bytes`] of a message's artifact.
    #[ts(skip)]
    Fetch {
        id: MessageId,
    },
    /// [`Reading`]
    #[ts(skip)]
    Read {
        target: String,
        source: Source,
        since: Option<String>,
    },
    /// [`Receipt`] of the task.
    #[ts(skip)]
    Delegate(Delegation),
    /// [`Board`], whose two lists hold the latest `most` each. What is open comes first, and no more than
    /// `settled` are not.
    Board {
        most: u32,
        settled: u32,
    },
    /// [`MessageView`]
    Status {
        id: MessageId,
    },
    /// [`MessageView`], refused unless its body may be read.
    Show {
        id: MessageId,
    },
    /// [`Owed`]
    Owed,
    /// [`MessageView`]s of an agent's, to be printed and then reported as `Printed`.
    Inbox,
    /// [`Step`]: what was sent with `--now`, for an agent's hook between two tool steps.
    #[ts(skip)]
    Step,
    Printed {
        ids: Vec<MessageId>,
    },
    /// [`MessageView`]
    Cancel {
        id: MessageId,
    },
    /// [`LinkView`]
    RequestLink {
        target: String,
        #[ts(as = "Vec<Permission>")]
        permissions: Permissions,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PersonVerb {
    /// [`HubView`]. Terminals that the page opens get this environment.
    #[ts(skip)]
    Up {
        port: Option<u16>,
        environment: Environment,
    },
    /// The hub's process id.
    Down,
    /// [`TerminalView`]s
    Terminals,
    /// [`TerminalView`] of an open terminal.
    Locate {
        target: String,
    },
    /// [`Reservation`]. The caller starts the keeper, so that the program inherits what is the
    /// caller's and nothing of the hub's, and then reports `Started` or `Abandon`.
    #[ts(skip)]
    Reserve(Opening),
    /// [`TerminalView`]
    Started {
        id: TerminalId,
        keeper_pid: u32,
        program_pid: u32,
    },
    Abandon {
        id: TerminalId,
    },
    /// [`TerminalView`], once it has closed.
    Close {
        target: String,
    },
    /// [`Restarted`].
    Restart {
        target: String,
        fresh: bool,
        #[serde(flatten)]
        surroundings: Surroundings,
    },
    /// [`Resumed`], once its agents have come up. The project goes by name or folder.
    Resume {
        project: String,
        #[serde(flatten)]
        surroundings: Surroundings,
    },
    /// [`Removed`]. Without `force`, one that is busy is refused.
    Remove {
        target: String,
        #[serde(default)]
        #[ts(as = "Option<bool>", optional)]
        force: bool,
    },
    /// [`MessageView`]. It holds a queued message until that is approved, or the edit is given up.
    SetEditing {
        id: MessageId,
        editing: bool,
    },
    /// [`LastScreen`] of a closed terminal.
    LastScreen {
        target: String,
    },
    /// [`TerminalView`]s of a project, by name or folder, once they are in the folder that it has moved to.
    Relocate {
        project: String,
        folder: String,
    },
    /// The next [`MessageView`]s that the person has not read, to be printed and then reported as `Printed`.
    #[ts(skip)]
    Unread {
        after: Option<MessageId>,
    },
    /// [`LinkView`]s: a quarantined link, those of a terminal, or all that have both ends open.
    Relink {
        target: Option<String>,
    },
    /// [`LinkView`]s: a quarantined link, those of a terminal or of a project's folder, or all.
    Clear {
        target: Option<String>,
    },
    /// [`TerminalView`]
    Rename {
        target: String,
        name: String,
    },
    /// The person has looked at a terminal.
    Seen {
        id: TerminalId,
    },
    /// [`ProjectView`]
    AddProject {
        folder: String,
    },
    RemoveProject {
        folder: String,
    },
    SetLayout {
        folder: String,
        layout: Layout,
    },
    /// [`Editor`]
    Editor {
        id: TerminalId,
    },
    SaveDraft {
        id: TerminalId,
        text: String,
    },
    /// [`MessageView`]s
    Compose(Composition),
    /// [`LinkView`]
    Connect {
        from: String,
        to: String,
        mode: Option<Mode>,
        #[ts(as = "Option<Vec<Permission>>")]
        permissions: Option<Permissions>,
    },
    /// [`LinkView`]. Unlike `Connect`, it changes one permission and nothing else.
    Permit {
        from: String,
        to: String,
        permission: Permission,
        granted: bool,
    },
    /// [`LinkView`]
    Disconnect {
        from: String,
        to: String,
    },
    /// [`LinkView`]s
    Links,
    /// [`NeedView`]s
    Pending,
    /// [`Decided`]
    Approve {
        id: String,
        edited: Option<String>,
        /// Of a link request, those that the person was shown. Any asked for since go on waiting.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(as = "Option<Vec<Permission>>", optional)]
        only: Option<Permissions>,
    },
    /// [`Decided`]. For a delivered request this is Stop waiting.
    Reject {
        id: String,
        because: Option<String>,
    },
    /// [`MessageView`]. For a message to the person this is Mark read.
    Received {
        id: MessageId,
    },
    /// [`TerminalView`]. Its failed turn no longer holds messages back.
    TryAgain {
        id: TerminalId,
    },
    /// [`Receipt`] of the person's reply to an agent's request.
    Answer {
        id: MessageId,
        text: String,
    },
    /// [`Receipt`]
    Resend {
        id: MessageId,
    },
    /// [`Receipt`] of the reminder.
    Nudge {
        id: MessageId,
    },
    /// What the person should know before they grant read access, as sentences.
    Consent {
        from: String,
        to: String,
        #[ts(as = "Vec<Permission>")]
        permissions: Permissions,
    },
    /// [`ActivityPage`]
    Activity(ActivityQuery),
    /// [`Conversation`] that this message is part of.
    Conversation {
        id: MessageId,
    },
    /// Where cards lie on the Team Map. With none, all are laid out automatically again.
    Place {
        #[ts(type = "Record<TerminalId, [number, number]> | null")]
        positions: Option<Positions>,
    },
    /// [`SkillCopy`]s, after the action.
    Skill {
        action: SkillAction,
        #[serde(flatten)]
        surroundings: Surroundings,
    },
    /// The models that an agent lists, or null if it cannot tell.
    Models {
        agent: String,
        #[serde(flatten)]
        surroundings: Surroundings,
    },
    /// [`Diagnosis`]
    Diagnose(Surroundings),
    /// The [`Trouble`]s of a diagnosis as they are now, which takes no time.
    Troubles,
    /// A text that the person may attach to a bug report.
    BugReport {
        target: String,
        #[serde(flatten)]
        surroundings: Surroundings,
    },
    /// [`Pairing`]. It turns `phone.enabled` on.
    Pair {
        role: DeviceRole,
    },
    /// The latest code pairs no device any more.
    CancelPairing,
    /// [`PhoneView`]
    Devices,
    /// [`DeviceView`] of the device, which goes by its id or its name.
    Revoke {
        device: String,
    },
    /// [`HostView`]. Nothing is stored unless it can be reached.
    AddHost {
        name: String,
        target: String,
        program: Option<String>,
        #[serde(flatten)]
        surroundings: Surroundings,
    },
    /// [`HostView`]s, after one more try at those that are cut off.
    Hosts(Surroundings),
    /// With `force`, its open terminals are given up.
    RemoveHost {
        name: String,
        force: bool,
    },
    /// [`TerminalView`]
    #[ts(skip)]
    OpenOnHost(HostOpening),
    /// [`Setting`]s: one, or all.
    Settings {
        key: Option<String>,
    },
    /// [`Setting`]. A list is comma-separated, and an empty value removes a model or a role.
    Set {
        key: String,
        value: String,
    },
    /// What is wrong in the settings and contracts, as sentences.
    Mistakes,
    /// [`LogEntry`]s, oldest first.
    Log {
        subject: Option<String>,
        limit: u32,
    },
}

impl Verb {
    /// It may print messages that would otherwise be typed.
    pub(crate) fn takes_messages(&self) -> bool {
        matches!(self, Self::Inbox | Self::Step) || self.wait().is_some()
    }

    /// The key and the text of a send, which can be carried out later without its caller.
    pub(crate) fn as_send(&self) -> Option<(&str, &str)> {
        match self {
            Self::Send(Draft { key, body, .. })
            | Self::FanOut(FanOut { key, body, .. })
            | Self::Delegate(Delegation { key, task: body, .. })
            | Self::Share(Sharing { key, title: body, .. }) => Some((key, body)),
            _ => None,
        }
    }

    /// A host that is cut off keeps it for the hub. Unheard, `Printed` would have its messages typed again.
    pub(crate) fn is_stored(&self) -> bool {
        self.as_send().is_some() || matches!(self, Self::Printed { .. })
    }

    /// The same for a repeat of it, and for nothing else.
    pub(crate) fn fingerprint(&self) -> String {
        blake3::hash(&serde_json::to_vec(self).expect("a verb is plain data")).to_hex()[..32].to_owned()
    }

    pub(crate) fn longest_wait(&self) -> Duration {
        self.wait().map_or(Duration::ZERO, |wait| wait.timeout.unwrap_or(LONGEST_DEFAULT_WAIT))
    }

    fn wait(&self) -> Option<Wait> {
        match self {
            Self::Send(draft) => draft.purpose.wait(),
            Self::FanOut(FanOut { wait, .. })
            | Self::Round { wait, .. }
            | Self::Delegate(Delegation { wait, .. }) => *wait,
            _ => None,
        }
    }
}

impl Command {
    /// Carried out twice, it does no more than once. A send has its key for that.
    pub(crate) fn is_repeatable(&self) -> bool {
        use PersonVerb::{
            Answer, Approve, Down, Nudge, OpenOnHost, Relocate, Resend, Reserve, Restart, TryAgain,
        };
        !matches!(
            self,
            Self::Person(
                Approve { .. }
                    | Answer { .. }
                    | TryAgain { .. }
                    | Resend { .. }
                    | Nudge { .. }
                    | Restart { .. }
                    | Reserve(_)
                    | Relocate { .. }
                    | OpenOnHost(_)
                    | Down
            )
        )
    }

    /// It changes nothing, or nothing that a later hub could not find out for itself.
    pub(crate) fn works_on_a_full_disk(&self) -> bool {
        use PersonVerb::*;
        use Verb::{Board, Fetch, Owed, Peers, Printed, Show, Status, Whoami};
        match self {
            Self::Anyone(verb) => {
                matches!(
                    verb,
                    Whoami
                        | Peers
                        | Fetch { .. }
                        | Board { .. }
                        | Status { .. }
                        | Show { .. }
                        | Owed
                        | Printed { .. }
                )
            }
            Self::Person(verb) => matches!(
                verb,
                Up { .. }
                    | Down
                    | Terminals
                    | Locate { .. }
                    | Close { .. }
                    | Abandon { .. }
                    | LastScreen { .. }
                    | Unread { .. }
                    | Seen { .. }
                    | SetLayout { .. }
                    | Editor { .. }
                    | Links
                    | Pending
                    | Consent { .. }
                    | Activity(_)
                    | Conversation { .. }
                    | Models { .. }
                    | Diagnose(_)
                    | Troubles
                    | BugReport { .. }
                    | Devices
                    | Hosts(_)
                    | Settings { .. }
                    | Mistakes
                    | Log { .. }
            ),
        }
    }

    /// How long the hub may rightly keep the caller waiting, beyond the time to do the work.
    pub(crate) fn longest_wait(&self) -> Duration {
        use PersonVerb::{Diagnose, OpenOnHost, Restart, Resume};
        match self {
            Self::Anyone(verb) => verb.longest_wait(),
            Self::Person(Resume { .. } | Restart { .. } | Diagnose(_) | OpenOnHost(_)) => {
                LONGEST_DEFAULT_WAIT
            }
            Self::Person(_) => Duration::ZERO,
        }
    }
}

impl From<Verb> for Command {
    fn from(verb: Verb) -> Self {
        Self::Anyone(verb)
    }
}

impl From<PersonVerb> for Command {
    fn from(verb: PersonVerb) -> Self {
        Self::Person(verb)
    }
}
