// Generated from the hub's API by `UPDATE=1 cargo test -p tieline-protocol`.

export type TerminalId = Id;
export type MessageId = Id;

/** What answers each verb. */
export interface Answers {
  whoami: Identity;
  peers: Array<TerminalView>;
  cancel: MessageView;
  request_link: LinkView;
  board: Board;
  status: MessageView;
  show: MessageView;
  owed: Owed;
  inbox: Array<MessageView>;
  printed: null;
  down: number;
  settings: Array<Setting>;
  set: Setting;
  mistakes: Array<string>;
  skill: Array<SkillCopy>;
  models: Array<string> | null;
  terminals: Array<TerminalView>;
  locate: TerminalView;
  started: TerminalView;
  abandon: null;
  close: TerminalView;
  rename: TerminalView;
  seen: null;
  last_screen: LastScreen;
  review_setup: Review | null;
  trust: null;
  diff: WorkDiff;
  land: Landed;
  add_project: ProjectView;
  remove_project: null;
  set_layout: null;
  place: null;
  editor: Editor;
  save_draft: null;
  compose: Array<MessageView>;
  links: Array<LinkView>;
  connect: LinkView;
  permit: LinkView;
  disconnect: LinkView;
  consent: Array<string>;
  relink: Array<LinkView>;
  clear: Array<LinkView>;
  pending: Array<NeedView>;
  approve: Decided;
  reject: Decided;
  set_editing: MessageView;
  received: MessageView;
  resend: Receipt;
  nudge: Receipt;
  answer: Receipt;
  try_again: TerminalView;
  log: Array<LogEntry>;
  activity: ActivityPage;
  conversation: Conversation;
  restart: Restarted;
  resume: Resumed;
  remove: Removed;
  relocate: Array<TerminalView>;
  diagnose: Diagnosis;
  troubles: Array<Trouble>;
  learn: Learned;
  bug_report: string;
  pair: Pairing;
  cancel_pairing: PhoneView;
  devices: PhoneView;
  revoke: DeviceView;
  add_host: HostView;
  hosts: Array<HostView>;
  remove_host: HostView;
}

/**
 * Something that the person can do with one click.
 */
export type ActionView = { label: string, 
/**
 * Null for going to the terminal.
 */
command: Command | null, 
/**
 * The same on the command line.
 */
line: string, 
/**
 * What the person must agree to first, as sentences.
 */
terms?: Array<string>, };

/**
 * A message has one entry, which shows where it stands now.
 */
export type ActivityEntry = { position: number, topic: Topic, 
/**
 * The message that it is about. A long text is cut, round the first word that was searched for.
 */
row: MessageRow | null, at: string, 
/**
 * The id of a message, link or terminal, or a setting's key.
 */
subject: string, event: string, text: string, };

export type ActivityPage = { 
/**
 * Latest first.
 */
entries: Array<ActivityEntry>, 
/**
 * Null on the last page.
 */
next: number | null, };

export type ActivityQuery = { 
/**
 * Null for all.
 */
topic: Topic | null, 
/**
 * Words that must all occur, the last perhaps unfinished. Empty for everything.
 */
search: string, 
/**
 * The `next` of the page before.
 */
before: number | null, 
/**
 * At most 500.
 */
limit: number, };

/**
 * A kind of agent that there is a contract for.
 */
export type AgentView = { kind: string, name: string, installed: boolean, 
/**
 * Its contract says how to choose a model.
 */
takes_model: boolean, };

export type Arrangement = "single" | "columns" | "rows" | "grid";

export type Artifact = { 
/**
 * A file's name, without its folder.
 */
name: string, 
/**
 * In bytes.
 */
size: number, form: Form, 
/**
 * The changed files that a diff does not hold, each with the reason.
 */
left_out?: Array<string>, };

export type Board = { sent: Array<MessageView>, waiting: Array<MessageView>, 
/**
 * Earlier messages were left out.
 */
more: boolean, };

/**
 * Bytes, which JSON carries as base64.
 */
export type Bytes = string;

export type ChangedFile = { path: string, 
/**
 * In lines. Null for a binary file, as is the next.
 */
added: number | null, removed: number | null, };

export type Check = { 
/**
 * Such as "Screen".
 */
name: string, verdict: Verdict, text: string, actions: Array<ActionView>, };

export type Checkup = { 
/**
 * An agent's name, or a terminal's address.
 */
name: string, kind: string, terminal: Id | null, checks: Array<Check>, };

export type Code = "usage" | "empty_body" | "body_too_large" | "not_utf8" | "unknown_target" | "ambiguous_target" | "own_terminal" | "terminal_closed" | "agent_exited" | "bad_name" | "name_taken" | "unknown_project" | "shell_command" | "port_taken" | "signed_out" | "forbidden" | "bad_code" | "too_many_attempts" | "already_done" | "certificate" | "command_not_found" | "cannot_start" | "unknown_agent" | "unknown_id" | "not_your_message" | "key_reused" | "not_approved" | "wrong_state" | "link_removed" | "not_permitted" | "link_full" | "quarantined" | "no_transcript" | "outside_project" | "too_large" | "quota_full" | "expired" | "git" | "conflict" | "setup_failed" | "bad_team_file" | "delegation_refused" | "already_open" | "cannot_resume" | "cannot_learn" | "environment_differs" | "person_only" | "agent_only" | "unknown_caller" | "bad_setting" | "bad_request" | "hub_unreachable" | "unknown_host" | "host_unreachable" | "host_key" | "host_login" | "host_program" | "host_incompatible" | "ledger" | "io";

export type Command = { "anyone": Verb } | { "person": PersonVerb };

/**
 * One send from a terminal's Agent Input.
 */
export type Composition = { id: Id, 
/**
 * What the agents get.
 */
text: string, 
/**
 * The editor's own form of it, for the history.
 */
source: string, 
/**
 * With this terminal among them, answers come back to it.
 */
mentions: Array<Id>, 
/**
 * New agents to start for it, which get it as a request.
 */
helpers?: Array<Helper>, 
/**
 * It is not the draft that the hub keeps: it was written on a phone, or recalled from history.
 */
keeps_draft?: boolean, 
/**
 * The same key gives the first receipts again.
 */
key: string, };

export type Content = { 
/**
 * Only the latest approval of a subject counts.
 */
subject: string, digest: string, };

/**
 * A first message, those sent along with it to other receivers, and all the replies.
 */
export type Conversation = { 
/**
 * Oldest first, with whole texts.
 */
messages: Array<Told>, 
/**
 * The conversation as a document to export.
 */
markdown: string, };

export type Decided = MessageView | LinkView | Landed;

export type DeviceRole = "view" | "control";

export type DeviceView = { id: Id, name: string, role: DeviceRole, paired_at: string, 
/**
 * It has a push subscription.
 */
is_notified: boolean, 
/**
 * Why its latest push failed.
 */
push_problem: string | null, };

export type Diagnosis = { 
/**
 * One for each kind of agent: installed, version, skill.
 */
agents: Array<Checkup>, 
/**
 * One for each running agent: screen, transcript, reply path.
 */
terminals: Array<Checkup>, 
/**
 * Stuck messages, unanswered requests and circles of waiting.
 */
troubles: Array<Trouble>, };

export type Editor = { draft: string, 
/**
 * Newest first.
 */
history: Array<string>, };

export type Evidence = "transcript" | "composer" | "fetched" | "reply" | "person" | "board";

export type FolderListing = { path: string, parent: string | null, folders: Array<FolderView>, };

export type FolderView = { name: string, path: string, is_repository: boolean, };

/**
 * Judged by its bytes, never by its name.
 */
export type Form = { "kind": "text" } | { "kind": "diff" } | { "kind": "image", media_type: string, } | { "kind": "binary" };

/**
 * A WebSocket's frame, as a stream carries it. Bytes are in base64.
 */
export type Frame = { "opened": string } | { "text": string } | { "binary": Bytes } | { "ping": Bytes } | { "pong": Bytes };

/**
 * What a pane says besides keys.
 */
export type FromPane = { "type": "pane" } & Pane | { "type": "claim" } | { "type": "drawn", bytes: number, };

/**
 * All that a delegator chooses of the agent to start.
 */
export type Helper = { 
/**
 * A kind or a role.
 */
agent: string, 
/**
 * It works in a fresh git worktree.
 */
worktree: boolean, };

export type HostState = "connected" | "connecting" | "unreachable";

export type HostView = { name: string, 
/**
 * As `ssh` is given it.
 */
target: string, program: string | null, state: HostState, 
/**
 * Why it is unreachable.
 */
problem: Refusal | null, 
/**
 * The version of Tieline on the host.
 */
version: string, 
/**
 * How many are open there.
 */
terminals: number, agents: Array<AgentView>, launchers: Array<LauncherView>, };

export type Id = string;

export type Identity = { 
/**
 * The caller's address, or null for the person, as are the five below.
 */
terminal: string | null, id: Id | null, name: string | null, project: string | null, agent: string | null, 
/**
 * Its project's folder or, if it has one, its worktree: all that it may share from.
 */
folder: string | null, 
/**
 * The caller is an agent in no Tieline terminal, and not the person.
 */
outside: boolean, links_in: Array<LinkView>, links_out: Array<LinkView>, };

export type Kind = "request" | "note" | "reply";

export type Landed = { id: Id, terminal: string, 
/**
 * The branch that it was to land on.
 */
onto: string, 
/**
 * The outcome as sentences.
 */
text: string, 
/**
 * The request that asks the agent to resolve a conflict.
 */
request: MessageView | null, } & ({ "outcome": "landed", commit: string, squashed: boolean, } | { "outcome": "nothing_new" } | { "outcome": "handed_back", files: Array<string>, });

export type LastScreen = { terminal: TerminalView, 
/**
 * With secrets masked. Null if nobody saw it end, as in a power cut.
 */
text: string | null, };

export type Launcher = { "kind": "agent", name: string, } | { "kind": "shell" } | { "kind": "profile", name: string, };

export type LauncherView = { launcher: Launcher, label: string, };

export type Layout = { arrangement: Arrangement, 
/**
 * Terminals of any project. A new project has no panes until it has a terminal.
 */
panes: Array<Id | null>, 
/**
 * The dividers' positions, as the page measures them. Empty means even.
 */
sizes: Array<number>, };

export type Learned = { terminal: TerminalView, 
/**
 * The agent's kind.
 */
agent: string, 
/**
 * No contract recognised it before.
 */
is_new: boolean, file: string, 
/**
 * What proved the trial delivery.
 */
evidence: Evidence, };

export type LinkRow = { link: LinkView, 
/**
 * Messages sent over it in the last hour.
 */
traffic: number, 
/**
 * Messages on their way over it.
 */
waiting: number, 
/**
 * For a quarantined one: Clear and, once both ends are open, Relink.
 */
actions: Array<ActionView>, };

export type LinkState = "requested" | "active" | "quarantined";

export type LinkView = { id: Id, from: string, to: string, from_id: Id, to_id: Id, 
/**
 * Those granted or, while the whole link is requested, those asked for.
 */
permissions: Array<Permission>, 
/**
 * Those that wait for the person.
 */
requested: Array<Permission>, mode: Mode, 
/**
 * Null once nothing is left of it.
 */
state: LinkState | null, 
/**
 * Why it is quarantined, or why its request waits.
 */
reason: ReasonView | null, };

export type LogEntry = { at: string, 
/**
 * The id of a message, link or terminal, or a setting's key.
 */
subject: string, event: string, text: string, };

/**
 * A message, with what the person can do about it.
 */
export type MessageRow = { message: MessageView, 
/**
 * Set while it is in Needs you.
 */
need: Need | null, actions: Array<ActionView>, };

export type MessageView = { id: Id, kind: Kind, from: string, to: string, 
/**
 * Null for the person and for an outside agent, as is the next.
 */
from_id: Id | null, to_id: Id | null, state: StateName, 
/**
 * On its way, or a request whose answer is awaited.
 */
open: boolean, reason: ReasonView | null, evidence: Evidence | null, 
/**
 * Null for a receiver to whom it has not been released.
 */
body: string | null, 
/**
 * What the sender wrote, if the person edited it. Never shown to the receiver.
 */
original_body: string | null, 
/**
 * Only the start of each text is here, and `show` has them whole.
 */
is_cut?: boolean, 
/**
 * The words are Tieline's, such as a nudge, though it goes in the person's name.
 */
is_notice: boolean, 
/**
 * Its sender sent no answer, and this is the final message of its turn.
 */
printed: boolean, 
/**
 * It was too long for one turn, so its receiver got its start and the way to the rest.
 */
only_start?: boolean, 
/**
 * The file that goes with it.
 */
artifact: Artifact | null, 
/**
 * The first of the messages that one send made for several receivers.
 */
round: Id | null, reply_to: Id | null, reply: MessageView | null, sent_at: string, 
/**
 * Present when this very command delivers the message: printing it whole is the proof.
 */
envelope?: string | null, };

export type Mode = "auto" | "confirm";

export type Need = "link_request" | "approval" | "loop_guard" | "submit_now" | "gave_up" | "unconfirmed" | "dialog" | "delegation" | "setup" | "setup_failed" | "landing" | "quarantine" | "turn_failed" | "submit_key" | "unresponsive" | "request" | "unread";

/**
 * A row of Needs you, about one message, link or terminal.
 */
export type NeedView = { id: string, kind: Need, reason: ReasonView, message: MessageView | null, link: LinkView | null, terminal: TerminalView | null, 
/**
 * What approving it means, as sentences: the consent to read access, or which agent would start.
 */
terms: Array<string>, actions: Array<ActionView>, };

export type NewTerminal = { folder: string, launcher: Launcher, worktree?: WorktreeChoice, };

/**
 * The requests that an agent has been given and has yet to answer.
 */
export type Owed = { requests: Array<Id>, 
/**
 * There is just one, and no message has reached the agent since.
 */
is_unmistakable: boolean, };

/**
 * What a device is told of itself.
 */
export type OwnDevice = { 
/**
 * The `applicationServerKey` for a push subscription, in base64url.
 */
push_key: string, id: Id, name: string, role: DeviceRole, paired_at: string, 
/**
 * It has a push subscription.
 */
is_notified: boolean, 
/**
 * Why its latest push failed.
 */
push_problem: string | null, };

export type PairRequest = { code: string, name: string, };

export type Paired = { token: string, device: DeviceView, };

/**
 * An invitation for one device.
 */
export type Pairing = { 
/**
 * With the code in its fragment, which no proxy sees.
 */
url: string, 
/**
 * To be typed, where the address cannot be opened.
 */
code: string, role: DeviceRole, expires_at: string, 
/**
 * The rows of the address's QR code, without its margin. A dark module is `#`.
 */
qr: Array<string>, 
/**
 * The SHA-256 of the certificate, if Tieline generated it: the phone will ask about that one.
 */
fingerprint: string | null, };

export type Palette = { is_dark: boolean, 
/**
 * Red, green and blue, by the OSC parameters that name the colour: `11`, or `4;7`.
 */
colours: { [key in string]: [number, number, number] }, };

export type Pane = { columns: number, rows: number, cell_width: number, cell_height: number, palette: Palette, };

export type Permission = "send" | "ask" | "share-artifact" | "read-screen" | "read-transcript";

/**
 * For the person alone.
 */
export type PersonVerb = "down" | { "settings": { key: string | null, } } | { "set": { key: string, value: string, } } | "mistakes" | { "skill": { action: SkillAction, 
/**
 * The colours of the page that will show it.
 */
palette?: Palette, } } | { "models": { agent: string, 
/**
 * The colours of the page that will show it.
 */
palette?: Palette, } } | "terminals" | { "locate": { target: string, } } | { "started": { id: Id, generation: number, keeper_pid: number, program_pid: number, } } | { "abandon": { id: Id, generation: number, } } | { "close": { target: string, } } | { "rename": { target: string, name: string, } } | { "seen": { id: Id, } } | { "last_screen": { target: string, } } | { "review_setup": { folder: string, worktree: WorktreeChoice, 
/**
 * The colours of the page that will show it.
 */
palette?: Palette, } } | { "trust": Content } | { "diff": { target: string, } & ({ "form": "omitted" } | { "form": "text", known: string | null, } | { "form": "complete" }) } | { "land": { target: string, 
/**
 * As one commit.
 */
squash: boolean, 
/**
 * For the commit of what is loose, or the squashed one.
 */
message: string | null, 
/**
 * The branch to land on, in place of the one that it came from.
 */
onto?: string, 
/**
 * The `tree` of the diff that the person saw. If the files have changed since, nothing lands.
 */
only: string | null, 
/**
 * A conflict is put into the worktree, and its agent is asked to resolve it.
 */
hand_back: boolean, } } | { "add_project": { folder: string, } } | { "remove_project": { folder: string, } } | { "set_layout": { folder: string, layout: Layout, } } | { "place": { positions: Record<TerminalId, [number, number]> | null, } } | { "editor": { id: Id, } } | { "save_draft": { id: Id, text: string, 
/**
 * The draft as this page last knew it. Another is another window's, and is kept in the history.
 */
replaces?: string, } } | { "compose": Composition } | "links" | { "connect": { from: string, to: string, mode: Mode | null, permissions: Array<Permission> | null, 
/**
 * It repeats an earlier choice, and must not undo a stricter one that the person has made since.
 */
is_repeat?: boolean, } } | { "permit": { from: string, to: string, permission: Permission, granted: boolean, } } | { "disconnect": { from: string, to: string, } } | { "consent": { from: string, to: string, permissions: Array<Permission>, } } | { "relink": { target: string | null, } } | { "clear": { target: string | null, } } | "pending" | { "approve": { id: string, edited: string | null, 
/**
 * Of a link request, the permissions that the person was shown. Any asked for since go on waiting.
 */
only?: Array<Permission>, } } | { "reject": { id: string, because: string | null, } } | { "set_editing": { id: Id, editing: boolean, } } | { "received": { id: Id, } } | { "resend": { id: Id, } } | { "nudge": { id: Id, } } | { "answer": { id: Id, text: string, } } | { "try_again": { id: Id, } } | { "log": { subject: string | null, limit: number, } } | { "activity": ActivityQuery } | { "conversation": { id: Id, } } | { "restart": { target: string, fresh: boolean, 
/**
 * The colours of the page that will show it.
 */
palette?: Palette, } } | { "resume": { project: string, 
/**
 * The terminals to bring back, if not all.
 */
only?: Array<string>, 
/**
 * The colours of the page that will show it.
 */
palette?: Palette, } } | { "remove": { target: string, force?: boolean, } } | { "relocate": { project: string, folder: string, force: boolean, } } | { "diagnose": Surroundings } | "troubles" | { "learn": { target: string, } } | { "bug_report": { target: string, 
/**
 * The colours of the page that will show it.
 */
palette?: Palette, } } | { "pair": { role: DeviceRole, } } | "cancel_pairing" | "devices" | { "revoke": { device: string, } } | { "add_host": { name: string, target: string, program: string | null, 
/**
 * The colours of the page that will show it.
 */
palette?: Palette, } } | { "hosts": Surroundings } | { "remove_host": { name: string, force: boolean, } };

export type PhoneView = { 
/**
 * Where devices reach the hub. Null while that is off, or cannot be served.
 */
url: string | null, devices: Array<DeviceView>, 
/**
 * When the one code that is good expires, which tells it from any other.
 */
code_expires_at: string | null, };

export type ProjectView = { 
/**
 * On a host, this and the name begin with `HOST:`.
 */
folder: string, name: string, host: string | null, layout: Layout, 
/**
 * The layout is the grid of an orchestration, and the person's own will come back.
 */
is_auto: boolean, 
/**
 * Resume team has something to do: an agent to restart or a link to relink.
 */
can_resume: boolean, };

/**
 * All that a push holds: no body and no name.
 */
export type Push = { 
/**
 * The number of rows in Needs you.
 */
count: number, title: string, };

export type ReasonView = { code: string, text: string, };

export type Receipt = { 
/**
 * Requests for the caller that ended its `--wait` early.
 */
incoming?: Array<MessageView>, id: Id, kind: Kind, from: string, to: string, 
/**
 * Null for the person and for an outside agent, as is the next.
 */
from_id: Id | null, to_id: Id | null, state: StateName, 
/**
 * On its way, or a request whose answer is awaited.
 */
open: boolean, reason: ReasonView | null, evidence: Evidence | null, 
/**
 * Null for a receiver to whom it has not been released.
 */
body: string | null, 
/**
 * What the sender wrote, if the person edited it. Never shown to the receiver.
 */
original_body: string | null, 
/**
 * Only the start of each text is here, and `show` has them whole.
 */
is_cut?: boolean, 
/**
 * The words are Tieline's, such as a nudge, though it goes in the person's name.
 */
is_notice: boolean, 
/**
 * Its sender sent no answer, and this is the final message of its turn.
 */
printed: boolean, 
/**
 * It was too long for one turn, so its receiver got its start and the way to the rest.
 */
only_start?: boolean, 
/**
 * The file that goes with it.
 */
artifact: Artifact | null, 
/**
 * The first of the messages that one send made for several receivers.
 */
round: Id | null, reply_to: Id | null, reply: MessageView | null, sent_at: string, 
/**
 * Present when this very command delivers the message: printing it whole is the proof.
 */
envelope?: string | null, };

export type Refusal = { code: Code, cause: string, next: string, };

export type Removed = { id: Id, terminal: string, 
/**
 * What became of its worktree, as a sentence.
 */
worktree: string | null, };

export type Restarted = { 
/**
 * It goes on with its previous conversation.
 */
resumed: boolean, id: Id, name: string, project: string, project_folder: string, 
/**
 * Null for the hub's own machine. Otherwise the two above begin with `HOST:`.
 */
host: string | null, agent: string | null, state: TerminalState, 
/**
 * What a message to it would wait for.
 */
reason: ReasonView | null, 
/**
 * The hosted program's. Null on a host, lest a script signal a stranger here.
 */
pid: number | null, host_pid: number | null, generation: number, 
/**
 * It has finished a turn, asked something or printed since the person last looked.
 */
unread: boolean, 
/**
 * Its agent has finished a turn for the person, who has yet to see that.
 */
done: boolean, 
/**
 * Its dialog, or a message to it, is in Needs you.
 */
needs_you: boolean, 
/**
 * An agent's conversation is saved, and a restart goes on with it.
 */
resumable: boolean, 
/**
 * The address of the terminal that delegated to it, or `person`.
 */
delegated_by: string | null, 
/**
 * Where its program works, on its own machine.
 */
folder: string, 
/**
 * The branch of the git worktree that it works in, unless that is a repository's main one.
 */
branch: string | null, 
/**
 * It has a worktree of its own, whose work can be landed.
 */
has_worktree: boolean, 
/**
 * How a closed terminal's program ended, as a shell reports it.
 */
exit_status: number | null, 
/**
 * Ending it now would cut a turn or a command short, or lose a draft.
 */
busy: boolean, };

export type Resumed = { 
/**
 * Every terminal that had no agent running.
 */
terminals: Array<Return>, relinked: Array<LinkView>, 
/**
 * The addresses of those that get a catch-up notice.
 */
notified: Array<string>, };

/**
 * What became of one terminal.
 */
export type Return = { id: Id, terminal: string, outcome: ReturnOutcome, text: string, };

export type ReturnOutcome = "resumed" | "fresh" | "skipped" | "failed";

/**
 * Something that the person must read and approve before Tieline acts on it.
 */
export type Review = { 
/**
 * Each is a sentence, and may go on with quoted lines.
 */
terms: Array<string>, 
/**
 * What `Trust` takes to approve exactly this.
 */
content: Content, };

/**
 * A message that the person sent from a terminal's Agent Input. Long texts are cut.
 */
export type SentView = { terminal: Id, message: MessageView, 
/**
 * For the message or, once it has a reply that waits for the person, for that.
 */
actions: Array<ActionView>, };

export type Setting = { key: string, value: boolean | number | string | string[], };

export type SkillAction = "install" | "status" | "uninstall";

export type SkillCopy = { path: string, 
/**
 * The kinds that load it.
 */
agents: Array<string>, state: SkillState, 
/**
 * Why it is unusable.
 */
problem: string | null, };

export type SkillState = "missing" | "current" | "outdated" | "yours" | "unusable";

/**
 *Auto-generated discriminant enum variants
 */
export type StateName = "queued" | "delivering" | "delivered" | "answered" | "unconfirmed" | "cancelled" | "failed";

/**
 * As `PushSubscription.toJSON()` gives it.
 */
export type Subscription = { endpoint: string, keys: SubscriptionKeys, };

export type SubscriptionKeys = { p256dh: string, auth: string, };

/**
 * Where the person is, for a program that the hub starts in their name.
 */
export type Surroundings = { 
/**
 * The colours of the page that will show it.
 */
palette?: Palette, };

export type TerminalState = "starting" | "idle" | "draft" | "working" | "blocked" | "other_view" | "unknown" | "running" | "unreachable" | "closed";

export type TerminalView = { id: Id, name: string, project: string, project_folder: string, 
/**
 * Null for the hub's own machine. Otherwise the two above begin with `HOST:`.
 */
host: string | null, agent: string | null, state: TerminalState, 
/**
 * What a message to it would wait for.
 */
reason: ReasonView | null, 
/**
 * The hosted program's. Null on a host, lest a script signal a stranger here.
 */
pid: number | null, host_pid: number | null, generation: number, 
/**
 * It has finished a turn, asked something or printed since the person last looked.
 */
unread: boolean, 
/**
 * Its agent has finished a turn for the person, who has yet to see that.
 */
done: boolean, 
/**
 * Its dialog, or a message to it, is in Needs you.
 */
needs_you: boolean, 
/**
 * An agent's conversation is saved, and a restart goes on with it.
 */
resumable: boolean, 
/**
 * The address of the terminal that delegated to it, or `person`.
 */
delegated_by: string | null, 
/**
 * Where its program works, on its own machine.
 */
folder: string, 
/**
 * The branch of the git worktree that it works in, unless that is a repository's main one.
 */
branch: string | null, 
/**
 * It has a worktree of its own, whose work can be landed.
 */
has_worktree: boolean, 
/**
 * How a closed terminal's program ended, as a shell reports it.
 */
exit_status: number | null, 
/**
 * Ending it now would cut a turn or a command short, or lose a draft.
 */
busy: boolean, };

/**
 * What a pane is told besides output.
 */
export type ToPane = { "type": "size", columns: number, rows: number, is_yours: boolean, } | { "type": "reset" } | { "type": "heartbeat" } | { "type": "exited" };

export type Told = { 
/**
 * Oldest first. Each `event` is a state, or what the person did, and its `text` says why or how.
 */
timeline: Array<LogEntry>, message: MessageView, 
/**
 * Set while it is in Needs you.
 */
need: Need | null, actions: Array<ActionView>, };

export type Topic = "message" | "link" | "terminal" | "setting" | "autopilot";

export type Trouble = { 
/**
 * What is stuck.
 */
title: string, 
/**
 * Why, and what helps.
 */
text: string, 
/**
 * Where an action without a command goes.
 */
terminal: Id | null, actions: Array<ActionView>, };

export type Upload = { path: string, };

/**
 * For agents and the person.
 */
export type Verb = "whoami" | "peers" | { "cancel": { id: Id, } } | { "request_link": { target: string, permissions: Array<Permission>, } } | { "board": { most: number, settled: number, } } | { "status": { id: Id, } } | { "show": { id: Id, } } | "owed" | "inbox" | { "printed": { ids: Array<Id>, } };

export type Verdict = "ok" | "note" | "warning" | "failed";

/**
 * All that has changed in a terminal's tree, and has yet to land.
 */
export type WorkDiff = { 
/**
 * Git's name for the files as they are now. A landing can insist on it.
 */
tree: string, 
/**
 * It changes whenever the patch does.
 */
version: string, 
/**
 * The branch that it lands on. Null for a terminal without a worktree of its own.
 */
lands_on: string | null, files: Array<ChangedFile>, patch: Bytes | null, 
/**
 * The patch is left out for its size.
 */
is_too_large: boolean, 
/**
 * A sentence for each piece of work that git does not show.
 */
unseen: Array<string>, };

/**
 * All that the page shows. The first frame has every field, and each later one those that
 * changed. Long texts are cut.
 */
export type Workspace = { projects: Array<ProjectView>, terminals: Array<TerminalView>, 
/**
 * Oldest first.
 */
receipts: Array<SentView>, 
/**
 * The rows of `tieline pending`.
 */
needs: Array<NeedView>, 
/**
 * Every message that is on its way or awaits its answer, oldest first.
 */
open: Array<MessageRow>, 
/**
 * The messages that were settled last, latest first.
 */
settled: Array<MessageView>, links: Array<LinkRow>, positions: Partial<Record<TerminalId, [number, number]>>, 
/**
 * Grows with everything that happens, so that Activity knows when to ask again.
 */
revision: number, agents: Array<AgentView>, launchers: Array<LauncherView>, hosts: Array<HostView>, 
/**
 * Never sent to a device.
 */
phone: PhoneView, settings: Array<Setting>, 
/**
 * Mistakes in the person's settings or contracts.
 */
warnings: Array<string>, };

/**
 * The person wants a terminal to have a worktree.
 */
export type WorktreeChoice = { 
/**
 * It is made if it does not exist. By default a new one is named after the terminal.
 */
branch?: string, };
