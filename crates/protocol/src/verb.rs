//! Every verb, with its answer and who may call it. [`Rules`] explains the words after each answer.

use serde::{Deserialize, Serialize};
use tieline_core::layout::Layout;
use tieline_core::{MessageId, Mode, Permission, Permissions, TerminalId};
use ts_rs::TS;

use crate::request::verbs;
use crate::*;

verbs! {
    /// For agents and the person.
    Verb as Anyone {
        Whoami -> Identity, on_a_full_disk;
        Peers -> Vec<TerminalView>, on_a_full_disk;

        // Sending. A repeat is harmless, since each send has a key.
        #[ts(skip)]
        Send(draft: Draft) -> Receipt;
        #[ts(skip)]
        FanOut(fan_out: crate::FanOut) -> crate::Round;
        #[ts(skip)]
        Share(sharing: Sharing) -> Receipt;
        /// The receipt is that of the task.
        #[ts(skip)]
        Delegate(delegation: Delegation) -> Receipt, not_from_outside;
        /// Asks the person to land the work of the caller, or of a helper of its own.
        #[ts(skip)]
        RequestLanding { target: Option<String>, squash: bool } -> Receipt, not_from_outside;
        Cancel { id: MessageId } -> MessageView, control_device;
        RequestLink {
            target: String,
            #[ts(as = "Vec<Permission>")]
            permissions: Permissions,
        } -> LinkView, not_from_outside;

        // Looking.
        /// Follows the send that made this message.
        #[ts(skip)]
        Round { id: MessageId, wait: Option<Wait> } -> crate::Round;
        /// Each of the two lists holds the latest `most`. What is open comes first, and no more than
        /// `settled` are not.
        Board { most: u32, settled: u32 } -> crate::Board, on_a_full_disk;
        Status { id: MessageId } -> MessageView, any_device, on_a_full_disk;
        /// It is refused unless the body may be read. For the person it marks the message as read.
        Show { id: MessageId } -> MessageView, control_device, on_a_full_disk;
        /// The one id that begins so.
        #[ts(skip)]
        WholeId { start: String } -> String, on_a_full_disk;
        Owed -> crate::Owed, on_a_full_disk;
        /// The artifact that a message shares.
        #[ts(skip)]
        Fetch { id: MessageId } -> Bytes, on_a_full_disk;
        #[ts(skip)]
        Read { target: String, source: Source, since: Option<String> } -> Reading, not_from_outside;

        // Taking messages, which the caller prints and then reports as `Printed`.
        Inbox -> Vec<MessageView>;
        /// What was sent with `--now`, for an agent's hook between two tool steps.
        #[ts(skip)]
        Step -> crate::Step;
        Printed { ids: Vec<MessageId> } -> (), on_a_full_disk;
    }

    /// For the person alone.
    PersonVerb as Person {
        // The hub.
        /// Serves the page. Terminals that the page opens get this environment.
        #[ts(skip)]
        Up { port: Option<u16>, environment: Environment } -> HubView, on_a_full_disk;
        /// Answers with the hub's process id.
        Down -> u32, on_a_full_disk, not_repeatable;
        /// One setting, or all.
        Settings { key: Option<String> } -> Vec<Setting>, on_a_full_disk;
        /// A list is comma-separated, and an empty value removes a model or a role.
        Set { key: String, value: String } -> Setting, on_a_full_disk;
        /// What is wrong in the settings and contracts, as sentences.
        Mistakes -> Vec<String>, on_a_full_disk;
        /// Answers with the copies as they are after the action.
        Skill { action: SkillAction, #[serde(flatten)] surroundings: Surroundings } -> Vec<SkillCopy>;
        /// The models that an agent lists, or null if it cannot tell.
        Models { agent: String, #[serde(flatten)] surroundings: Surroundings }
            -> Option<Vec<String>>, on_a_full_disk;

        // Terminals.
        Terminals -> Vec<TerminalView>, any_device, on_a_full_disk;
        /// Finds an open terminal.
        Locate { target: String } -> TerminalView, on_a_full_disk;
        /// The caller then starts the keeper, so that the program inherits what is the caller's and nothing
        /// of the hub's, and reports `Started` or `Abandon`.
        #[ts(skip)]
        Reserve(opening: Box<Opening>) -> Reservation, not_repeatable;
        Started { id: TerminalId, generation: u32, keeper_pid: u32, program_pid: u32 } -> TerminalView;
        Abandon { id: TerminalId, generation: u32 } -> (), on_a_full_disk;
        #[ts(skip)]
        Open(order: Box<OpenOrder>) -> Opened, slow, not_repeatable;
        /// Answers once a terminal that was opened with a set-up command runs its own.
        #[ts(skip)]
        AwaitSetup { id: TerminalId } -> TerminalView, on_a_full_disk, not_repeatable;
        /// Answers once the terminal has closed.
        Close { target: String } -> TerminalView, on_a_full_disk;
        Rename { target: String, name: String } -> TerminalView;
        /// The person has looked at a terminal.
        Seen { id: TerminalId } -> (), control_device, on_a_full_disk;
        LastScreen { target: String } -> crate::LastScreen, any_device, on_a_full_disk;

        // Worktrees and teams.
        /// What the person has yet to approve before a worktree is made from this folder, if anything.
        ReviewSetup { folder: String, worktree: WorktreeChoice, #[serde(flatten)] surroundings: Surroundings }
            -> Option<Review>, on_a_full_disk;
        /// The file is written as a `Place`. A folder stands for the team file of its repository.
        #[ts(skip)]
        ReadTeam { file: String } -> team_file::Found, on_a_full_disk;
        /// The entries of a team file for what is open in the project, with folders that start from its own.
        #[ts(skip)]
        DescribeTeam { project: String } -> team_file::Team, on_a_full_disk;
        /// The folder is written as a `Place`, and need be in no project yet.
        #[ts(skip)]
        FindProject { folder: String } -> team_file::Location, on_a_full_disk;
        Trust(content: Content) -> ();
        Diff { target: String, #[serde(flatten)] form: PatchForm } -> WorkDiff, any_device, on_a_full_disk, slow;
        Land { target: String, #[serde(flatten)] options: LandingOptions } -> Landed, control_device, slow, not_repeatable;

        // The page's workspace.
        AddProject { folder: String } -> ProjectView;
        RemoveProject { folder: String } -> ();
        SetLayout { folder: String, layout: Layout } -> (), on_a_full_disk;
        /// Moves cards on the Team Map. With none, all are laid out automatically again.
        Place {
            #[ts(type = "Record<TerminalId, [number, number]> | null")]
            positions: Option<Positions>,
        } -> ();
        Editor { id: TerminalId } -> crate::Editor, on_a_full_disk;
        SaveDraft {
            id: TerminalId,
            text: String,
            /// The draft as this page last knew it. Another is another window's, and is kept in the history.
            #[serde(default)]
            #[ts(optional)]
            replaces: Option<String>,
        } -> ();
        Compose(composition: Composition) -> Vec<MessageView>, control_device;

        // Links.
        Links -> Vec<LinkView>, any_device, on_a_full_disk;
        Connect {
            from: String,
            to: String,
            mode: Option<Mode>,
            #[ts(as = "Option<Vec<Permission>>")]
            permissions: Option<Permissions>,
            /// It repeats an earlier choice, and must not undo a stricter one that the person has made since.
            #[serde(default)]
            #[ts(as = "Option<bool>", optional)]
            is_repeat: bool,
        } -> LinkView;
        /// Unlike `Connect`, it changes one permission and nothing else.
        Permit { from: String, to: String, permission: Permission, granted: bool } -> LinkView;
        Disconnect { from: String, to: String } -> LinkView;
        /// What the person should know before they grant read access, as sentences.
        Consent {
            from: String,
            to: String,
            #[ts(as = "Vec<Permission>")]
            permissions: Permissions,
        } -> Vec<String>, on_a_full_disk;
        /// Relinks a quarantined link, those of a terminal, or all that have both ends open.
        Relink { target: Option<String> } -> Vec<LinkView>, control_device;
        /// Clears a quarantined link, those of a terminal or of a project's folder, or all.
        Clear { target: Option<String> } -> Vec<LinkView>, control_device;

        // Needs you.
        Pending -> Vec<NeedView>, any_device, on_a_full_disk;
        Approve {
            id: String,
            edited: Option<String>,
            /// Of a link request, the permissions that the person was shown. Any asked for since go on waiting.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            #[ts(as = "Option<Vec<Permission>>", optional)]
            only: Option<Permissions>,
        } -> Decided, control_device, slow, not_repeatable;
        /// For a delivered request this is Stop waiting.
        Reject { id: String, because: Option<String> } -> Decided, control_device;
        /// Holds a queued message until it is approved, or the edit is given up.
        SetEditing { id: MessageId, editing: bool } -> MessageView, control_device;
        /// For a message to the person this is Mark read.
        Received { id: MessageId } -> MessageView, control_device;
        Resend { id: MessageId } -> Receipt, control_device, not_repeatable;
        /// The receipt is that of the reminder.
        Nudge { id: MessageId } -> Receipt, control_device, not_repeatable;
        /// The person's reply to an agent's request.
        Answer { id: MessageId, text: String } -> Receipt, control_device, not_repeatable;
        /// The terminal's failed turn no longer holds messages back.
        TryAgain { id: TerminalId } -> TerminalView, control_device, not_repeatable;
        /// The next messages that the person has not read, to be printed and then reported as `Printed`.
        #[ts(skip)]
        Unread { after: Option<MessageId> } -> Vec<MessageView>, on_a_full_disk;

        // History.
        /// Oldest first.
        Log { subject: Option<String>, limit: u32 } -> Vec<LogEntry>, on_a_full_disk;
        Activity(query: ActivityQuery) -> ActivityPage, any_device, on_a_full_disk;
        /// The conversation that this message is part of.
        Conversation { id: MessageId } -> crate::Conversation, any_device, on_a_full_disk;

        /// Messages with their texts, as conversations.
        #[ts(skip)]
        History(query: HistoryQuery) -> crate::History, on_a_full_disk;
        /// The entries after a position or, with none, the latest `limit`.
        #[ts(skip)]
        LogAfter { subject: Option<String>, after: Option<i64>, limit: u32 } -> LogPage, on_a_full_disk;

        // Following the team from a terminal.
        #[ts(skip)]
        Tally -> crate::Tally, on_a_full_disk;
        #[ts(skip)]
        Overview -> crate::Overview, on_a_full_disk;
        /// Answers with a number that stands for the present, once that is not the `known` one.
        #[ts(skip)]
        Changes { known: Option<u32> } -> u32, on_a_full_disk;
        /// Answers once there is something to ring for, or the listener's terminal has become unread or read.
        #[ts(skip)]
        Listen(listener: Listener) -> Heard, on_a_full_disk;
        /// The person's own words, with no envelope.
        #[ts(skip)]
        Prompt { target: String, text: String, key: String } -> Receipt;
        #[ts(skip)]
        Await(awaiting: Awaiting) -> Waited, on_a_full_disk;

        // Recovery.
        Restart { target: String, fresh: bool, #[serde(flatten)] surroundings: Surroundings }
            -> Restarted, slow, not_repeatable;
        /// Answers once the project's agents have come up. The project goes by its name or its folder.
        Resume {
            project: String,
            /// The terminals to bring back, if not all.
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            #[ts(as = "Option<Vec<String>>", optional)]
            only: Vec<String>,
            #[serde(flatten)] surroundings: Surroundings,
        }
            -> Resumed, control_device, slow;
        /// Without `force`, a terminal that is busy is refused.
        Remove {
            target: String,
            #[serde(default)]
            #[ts(as = "Option<bool>", optional)]
            force: bool,
        } -> Removed;
        /// Follows a project, which goes by its name or its folder, to the folder that it has moved to.
        Relocate { project: String, folder: String, force: bool } -> Vec<TerminalView>, not_repeatable;
        Diagnose(surroundings: Surroundings) -> Diagnosis, slow, on_a_full_disk;
        /// The part of a diagnosis that takes no time.
        Troubles -> Vec<Trouble>, on_a_full_disk;
        /// Experiments on the terminal's agent, and saves a contract for it.
        Learn { target: String } -> Learned, control_device, slow, not_repeatable;
        /// A text that the person may attach to a bug report.
        BugReport { target: String, #[serde(flatten)] surroundings: Surroundings } -> String, on_a_full_disk;

        // Devices.
        /// It turns `phone.enabled` on.
        Pair { role: DeviceRole } -> Pairing;
        /// The latest code pairs no device any more.
        CancelPairing -> PhoneView, on_a_full_disk;
        Devices -> PhoneView, on_a_full_disk;
        /// The device goes by its id or its name.
        Revoke { device: String } -> DeviceView, on_a_full_disk;

        // Hosts.
        /// Nothing is stored unless the host can be reached.
        AddHost {
            name: String,
            target: String,
            program: Option<String>,
            #[serde(flatten)]
            surroundings: Surroundings,
        } -> HostView;
        /// Answers after one more try at the hosts that are cut off.
        Hosts(surroundings: Surroundings) -> Vec<HostView>, on_a_full_disk;
        /// With `force`, its open terminals are given up.
        RemoveHost { name: String, force: bool } -> HostView;
    }
}
