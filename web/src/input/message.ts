// What a source means: who gets it, where the answer goes, and the text that the agents read.

import type { Helper, TerminalView } from "../hub/generated";
import { withHost, withoutHost } from "../hub/hosts";
import {
  chipsIn,
  helpersIn,
  labelOf,
  mentionsIn,
  replaceChips,
  resolve,
  type FileChip,
  type Mention,
} from "./source";

export interface Route {
  /** What the open terminals among its receivers get. New agents always get a request. */
  kind: "own" | "request" | "note";
  receivers: Mention[];
  helpers: Helper[];
}

const IMAGE = /\.(png|jpe?g|gif|webp|bmp|tiff?|heic|svg)$/i;
/** Nothing that ends a word, and no start that a composer takes for a command or a mention. */
const PLAIN_PATH = /^[\p{L}\p{N}._][\p{L}\p{N}._/-]*$/u;
/** What parts an addressee from what follows, as in "bob, please" or "bob: please". */
const AFTER_ADDRESSEE = /^(?:[ \t]*[,:](?=\s|$))?(?:\s*\n|[ \t]*)/;

export function routeOf(
  source: string,
  self: TerminalView,
  terminals: readonly TerminalView[],
): Route {
  const mentions = mentionsIn(source);
  const receivers = mentions
    .filter(({ id }) => id !== self.id)
    .map((chip) => resolve(chip, terminals));
  const helpers = helpersIn(source);
  if (receivers.length === 0)
    return { kind: helpers.length === 0 ? "own" : "request", receivers, helpers };
  return { kind: receivers.length < mentions.length ? "request" : "note", receivers, helpers };
}

export function textOf(
  source: string,
  self: TerminalView,
  terminals: readonly TerminalView[],
): string {
  const { kind, receivers, helpers } = routeOf(source, self, terminals);
  const readers = receivers.map(({ terminal }) => terminal);
  if (kind === "own" || helpers.length > 0) readers.push(self);
  return replaceChips(withoutAddressees(source), (chip) =>
    chip.kind === "file" ? pathFor(chip, readers) : labelOf(chip, terminals),
  ).trimEnd();
}

/** Claude Code and Codex turn a bare image path into an attachment, and delivery loses sight of it. */
export function quoted(path: string): string {
  return `\`${path}\``;
}

/** As short as all its readers allow. For one on another machine, a host's file keeps its `HOST:`. */
function pathFor(file: FileChip, readers: (TerminalView | undefined)[]): string {
  const whole = `${file.folder.replace(/\/$/, "")}/${file.path}`;
  const host = readers[0]?.host ?? null;
  const isAtHome = readers.every((reader) => reader?.project_folder === file.folder);
  const isNear = whole.startsWith(withHost("/", host)) && readers.every((it) => it?.host === host);
  const path = isAtHome ? file.path : isNear ? withoutHost(whole, host) : whole;
  return PLAIN_PATH.test(file.path) && !/\s/.test(path) && !IMAGE.test(path) ? path : quoted(path);
}

function withoutAddressees(source: string): string {
  const chips = chipsIn(source);
  let start = 0;
  for (const [index, { chip, from, to }] of chips.entries()) {
    const gap = AFTER_ADDRESSEE.exec(source.slice(to))?.[0] ?? "";
    const standsAlone = gap !== "" || to === source.length || chips[index + 1]?.from === to;
    if (chip.kind === "file" || source.slice(start, from).trim() !== "" || !standsAlone) break;
    start = to + gap.length;
  }
  return source.slice(start);
}
