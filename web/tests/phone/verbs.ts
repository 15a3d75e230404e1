/** Every command of the hub, under the least role that may give it. None names anything that exists. */

import type { Command, DeviceRole } from "../../src/hub/generated";

const message = { id: "m-00000000" };
const terminal = { id: "t-00000000" };
const target = { target: "nobody" };
const ends = { from: "nobody", to: "nobody-else" };
const folder = "/no/such/folder";
const key = "key";

const VIEW: Command[] = [
  { anyone: { status: message } },
  { anyone: { show: message } },
  { person: "terminals" },
  { person: "links" },
  { person: "pending" },
  { person: { activity: { topic: null, search: "", before: null, limit: 1 } } },
  { person: { conversation: message } },
  { person: { last_screen: target } },
  { person: { diff: { ...target, form: "omitted" } } },
];

const CONTROL: Command[] = [
  { anyone: { cancel: message } },
  { person: { approve: { ...message, edited: null } } },
  { person: { reject: { ...message, because: null } } },
  { person: { received: message } },
  { person: { answer: { ...message, text: "Yes" } } },
  { person: { try_again: terminal } },
  { person: { learn: target } },
  { person: { resend: message } },
  { person: { nudge: message } },
  { person: { relink: target } },
  { person: { clear: target } },
  { person: { resume: { project: folder } } },
  { person: { set_editing: { ...message, editing: false } } },
  { person: { seen: terminal } },
  { person: { land: { ...target, squash: false, message: null, only: null, hand_back: false } } },
  { person: { compose: { ...terminal, text: "Hello", source: "Hello", mentions: [], key } } },
];

const COMPUTER: Command[] = [
  { anyone: "whoami" },
  { anyone: "peers" },
  { anyone: "inbox" },
  { anyone: "owed" },
  { anyone: { board: { most: 1, settled: 1 } } },
  { anyone: { printed: { ids: [] } } },
  { anyone: { request_link: { ...target, permissions: ["send"] } } },
  { person: "down" },
  { person: { locate: target } },
  { person: { started: { ...terminal, generation: 1, keeper_pid: 0, program_pid: 0 } } },
  { person: { abandon: { ...terminal, generation: 1 } } },
  { person: { close: target } },
  { person: { restart: { ...target, fresh: false } } },
  { person: { remove: target } },
  { person: "cancel_pairing" },
  { person: { relocate: { project: folder, folder, force: false } } },
  { person: { rename: { ...target, name: "somebody" } } },
  { person: { add_project: { folder } } },
  { person: { remove_project: { folder } } },
  { person: { connect: { ...ends, mode: null, permissions: null } } },
  { person: { permit: { ...ends, permission: "send", granted: true } } },
  { person: { disconnect: ends } },
  { person: { consent: { ...ends, permissions: ["read-screen"] } } },
  { person: { editor: terminal } },
  { person: { save_draft: { ...terminal, text: "" } } },
  { person: "troubles" },
  { person: { place: { positions: null } } },
  { person: { set_layout: { folder, layout: { arrangement: "single", panes: [], sizes: [] } } } },
  { person: { skill: { action: "status" } } },
  { person: { models: { agent: "nobody" } } },
  { person: { diagnose: {} } },
  { person: { bug_report: target } },
  { person: { pair: { role: "control" } } },
  { person: "devices" },
  { person: { revoke: { device: "nobody" } } },
  { person: { settings: { key: null } } },
  { person: { set: { key, value: "" } } },
  { person: { add_host: { name: "nowhere", target: "", program: null } } },
  { person: { hosts: {} } },
  { person: { remove_host: { name: "nowhere", force: false } } },
  { person: { review_setup: { folder, worktree: {} } } },
  { person: { trust: { subject: "nothing", digest: "" } } },
  { person: "mistakes" },
  { person: { log: { subject: null, limit: 1 } } },
];

const recipe = { command: [], folder: { Unix: [] }, environment: {} };
const helper = { agent: "nobody", worktree: false };

/** The hub takes these too, although the page's types leave them out. */
const UNTYPED: object[] = [
  { anyone: { send: { purpose: { note: target }, body: "Hello", key } } },
  { anyone: { fan_out: { targets: "a,b", body: "Hello", key, wants_answers: false, now: false } } },
  { anyone: { round: message } },
  { anyone: { share: { ...target, title: "", name: "notes.txt", bytes: "", key } } },
  { anyone: { fetch: message } },
  { anyone: { read: { ...target, source: "screen" } } },
  { anyone: { delegate: { helper, task: "Hello", key, anyway: false } } },
  { anyone: { request_landing: { ...target, squash: false } } },
  { anyone: "step" },
  { person: { up: { environment: {} } } },
  { person: { reserve: { project_folder: folder, recipe } } },
  { person: { open: { folder: { Unix: [] }, command: [], replaces: false, surroundings: {} } } },
  { person: { await_setup: terminal } },
  { person: { read_team: { file: folder } } },
  { person: { describe_team: { project: folder } } },
  { person: { find_project: { folder } } },
  // With an environment of its own, a device would choose which program starts.
  { person: { resume: { project: folder, environment: {} } } },
  { person: { resume: { project: folder, overrides: true } } },
  { person: { unread: { after: null } } },
  { anyone: { whole_id: { start: "m-0" } } },
  { person: { history: { ends: [], search: "", after: null, limit: 1 } } },
  { person: { log_after: { subject: null, after: null, limit: 1 } } },
  { person: "tally" },
  { person: "overview" },
  { person: { changes: { known: null } } },
  { person: { listen: { shows: null, is_unread: false, used_at: "2000-01-01T00:00:00Z" } } },
  { person: { prompt: { ...target, text: "Hello", key } } },
  { person: { await: { ...target, prompt: null, until: [], timeout: null } } },
];

export const COMMANDS: Record<DeviceRole | "computer", object[]> = {
  view: VIEW,
  control: CONTROL,
  computer: [...COMPUTER, ...UNTYPED],
};

/** Such as "person.approve". */
export function nameOf(command: object): string {
  const [[group, verb]] = Object.entries(command) as [[string, string | object]];
  return `${group}.${typeof verb === "string" ? verb : Object.keys(verb).join()}`;
}
