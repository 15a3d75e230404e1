// Generated from the hub's API by `UPDATE=1 cargo test -p tieline-hub`.

export type TerminalId = Id;
export type MessageId = Id;

export type ActionView = { label: string, command: Command, };

export type Arrangement = "single" | "columns" | "rows" | "grid";

export type Code = "usage" | "empty_body" | "body_too_large" | "not_utf8" | "unknown_target" | "ambiguous_target" | "own_terminal" | "terminal_closed" | "agent_exited" | "bad_name" | "name_taken" | "unknown_project" | "shell_command" | "port_taken" | "signed_out" | "forbidden" | "command_not_found" | "cannot_start" | "unknown_agent" | "unknown_id" | "not_your_message" | "key_reused" | "not_approved" | "wrong_state" | "link_removed" | "not_permitted" | "link_full" | "person_only" | "agent_only" | "unknown_caller" | "bad_setting" | "bad_request" | "hub_unreachable" | "ledger" | "io";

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
 * The same key gives the first receipts again.
 */
key: string, };

export type Decided = MessageView | LinkView;

export type Editor = { draft: string, 
/**
 * Newest first.
 */
history: Array<string>, };

export type Evidence = "transcript" | "composer" | "fetched" | "reply" | "person" | "board";

export type FolderListing = { path: string, parent: string | null, folders: Array<FolderView>, };

export type FolderView = { name: string, path: string, is_repository: boolean, };

/**
 * What a pane says besides keys.
 */
export type FromPane = { "type": "pane" } & Pane | { "type": "claim" } | { "type": "drawn", bytes: number, };

export type Id = string;

export type Kind = "request" | "note" | "reply";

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

export type LinkState = "requested" | "active" | "quarantined";

export type LinkView = { id: Id, from: string, to: string, 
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
state: LinkState | null, reason: ReasonView | null, };

export type MessageView = { id: Id, kind: Kind, from: string, to: string, state: StateName, reason: ReasonView | null, evidence: Evidence | null, 
/**
 * Null for a receiver to whom it has not been released.
 */
body: string | null, 
/**
 * What the sender wrote, if the person edited it. Never shown to the receiver.
 */
original_body: string | null, reply_to: Id | null, reply: MessageView | null, sent_at: string, 
/**
 * Present when this very command delivers the message: printing it whole is the proof.
 */
envelope?: string | null, };

export type Mode = "auto" | "confirm";

export type NewTerminal = { folder: string, launcher: Launcher, };

export type Palette = { is_dark: boolean, 
/**
 * Red, green and blue, by the OSC parameters that name the colour: `11`, or `4;7`.
 */
colours: { [key in string]: [number, number, number] }, };

export type Pane = { columns: number, rows: number, cell_width: number, cell_height: number, palette: Palette, };

export type Permission = "send" | "ask" | "share-artifact" | "read-screen" | "read-transcript";

export type PersonVerb = "down" | "terminals" | { "locate": { target: string, } } | { "started": { id: Id, keeper_pid: number, program_pid: number, } } | { "abandon": { id: Id, } } | { "close": { target: string, } } | { "rename": { target: string, name: string, } } | { "seen": { id: Id, } } | { "add_project": { folder: string, } } | { "remove_project": { folder: string, } } | { "set_layout": { folder: string, layout: Layout, } } | { "editor": { id: Id, } } | { "save_draft": { id: Id, text: string, } } | { "compose": Composition } | { "connect": { from: string, to: string, mode: Mode | null, permissions: Array<Permission> | null, } } | { "disconnect": { from: string, to: string, } } | "links" | "pending" | { "approve": { id: string, edited: string | null, } } | { "reject": { id: string, because: string | null, } } | { "received": { id: Id, } } | { "resend": { id: Id, } } | { "settings": { key: string | null, } } | { "set": { key: string, value: string, } } | "mistakes" | { "log": { subject: string | null, limit: number, } };

export type ProjectView = { folder: string, name: string, layout: Layout, 
/**
 * The layout is the grid of an orchestration, and the person's own will come back.
 */
is_auto: boolean, };

export type ReasonView = { code: string, text: string, };

export type Receipt = { 
/**
 * Requests for the caller that ended its `--wait` early.
 */
incoming?: Array<MessageView>, id: Id, kind: Kind, from: string, to: string, state: StateName, reason: ReasonView | null, evidence: Evidence | null, 
/**
 * Null for a receiver to whom it has not been released.
 */
body: string | null, 
/**
 * What the sender wrote, if the person edited it. Never shown to the receiver.
 */
original_body: string | null, reply_to: Id | null, reply: MessageView | null, sent_at: string, 
/**
 * Present when this very command delivers the message: printing it whole is the proof.
 */
envelope?: string | null, };

export type Refusal = { code: Code, cause: string, next: string, };

/**
 * A message that the person sent from a terminal's Agent Input. Long texts are cut.
 */
export type SentView = { terminal: Id, message: MessageView, 
/**
 * For the message or, once it has a reply that waits for the person, for that.
 */
actions: Array<ActionView>, };

export type Setting = { key: string, value: boolean | number | string, };

export type StateName = "queued" | "delivering" | "delivered" | "answered" | "unconfirmed" | "cancelled" | "failed";

export type TerminalState = "starting" | "idle" | "draft" | "working" | "blocked" | "other_view" | "unknown" | "running" | "closed";

export type TerminalView = { id: Id, name: string, project: string, project_folder: string, agent: string | null, state: TerminalState, 
/**
 * What a message to it would wait for.
 */
reason: ReasonView | null, 
/**
 * The hosted program's.
 */
pid: number | null, generation: number, 
/**
 * It has finished a turn, asked something or printed since the person last looked.
 */
unread: boolean, 
/**
 * Its dialog, or a message to it, is in Needs you.
 */
needs_you: boolean, };

/**
 * What a pane is told besides output.
 */
export type ToPane = { "type": "size", columns: number, rows: number, is_yours: boolean, } | { "type": "reset" } | { "type": "heartbeat" } | { "type": "exited" } | { "type": "refused", cause: string, };

export type Upload = { path: string, };

/**
 * For agents and the person. Each names the view that answers it.
 */
export type Verb = "whoami" | "peers" | { "board": { settled: number, } } | { "status": { id: Id, } } | { "show": { id: Id, } } | "inbox" | { "printed": { ids: Array<Id>, } } | { "cancel": { id: Id, } } | { "request_link": { target: string, permissions: Array<Permission>, } };

/**
 * All that the page shows. It is sent whole whenever any of it changes.
 */
export type Workspace = { projects: Array<ProjectView>, terminals: Array<TerminalView>, 
/**
 * Oldest first.
 */
receipts: Array<SentView>, launchers: Array<LauncherView>, settings: Array<Setting>, 
/**
 * Mistakes in the person's settings or contracts.
 */
warnings: Array<string>, };
