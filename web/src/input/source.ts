// The editor's own form of a message, as drafts and history keep it: text with chips inside.

import type { Helper, TerminalId, TerminalView } from "../hub/generated";
import { addressOf, isOpen } from "../hub/terminals";

/** `label` stands in once the hub no longer lists the terminal. */
export interface TerminalChip {
  kind: "terminal";
  id: TerminalId;
  label: string;
}
export interface FileChip {
  kind: "file";
  folder: string;
  path: string;
}
/** A new agent, to be started for the message. */
export interface HelperChip extends Helper {
  kind: "helper";
}
export type Chip = TerminalChip | FileChip | HelperChip;
export interface PlacedChip {
  chip: Chip;
  from: number;
  to: number;
}

// Unicode reserves these for an application's own annotations, so no text needs them.
const OPEN = "\uFFF9";
const CLOSE = "\uFFFB";
const MARKERS = /[\uFFF9\uFFFB]/g;
const TOKEN = /\uFFF9(terminal|file|helper) ([^\s\uFFF9\uFFFB]*)\uFFFB/g;

export function chipFor(terminal: TerminalView): TerminalChip {
  return { kind: "terminal", id: terminal.id, label: addressOf(terminal) };
}

export function token(chip: Chip): string {
  return `${OPEN}${chip.kind} ${new URLSearchParams(fieldsOf(chip)).toString()}${CLOSE}`;
}

function fieldsOf(chip: Chip): Record<string, string> {
  if (chip.kind === "terminal") return { id: chip.id, label: chip.label };
  if (chip.kind === "file") return { folder: chip.folder, path: chip.path };
  return { agent: chip.agent, worktree: String(chip.worktree) };
}

export function chipsIn(source: string): PlacedChip[] {
  return [...source.matchAll(TOKEN)].flatMap(({ 0: whole, 1: kind, 2: fields, index }) => {
    const [first, second] = [...new URLSearchParams(fields).values()];
    if (first === undefined || second === undefined) return [];
    return [{ chip: chipOf(kind, first, second), from: index, to: index + whole.length }];
  });
}

function chipOf(kind: string | undefined, first: string, second: string): Chip {
  if (kind === "terminal") return { kind, id: first, label: second };
  if (kind === "helper") return { kind, agent: first, worktree: second === "true" };
  return { kind: "file", folder: first, path: second };
}

/** Each chip starts an agent of its own, even two alike. */
export function helpersIn(source: string): Helper[] {
  return chipsIn(source).flatMap(({ chip }) =>
    chip.kind === "helper" ? [{ agent: chip.agent, worktree: chip.worktree }] : [],
  );
}

/** How a chip reads as plain text. */
export function labelOf(chip: Chip, terminals: readonly TerminalView[]): string {
  if (chip.kind === "terminal") return resolve(chip, terminals).label;
  return chip.kind === "file" ? chip.path : `new ${chip.agent}`;
}

/** Each terminal once, in the order of its first mention. */
export function mentionsIn(source: string): TerminalChip[] {
  const chips = chipsIn(source).flatMap(({ chip }) => (chip.kind === "terminal" ? [chip] : []));
  return [...new Map(chips.map((chip) => [chip.id, chip])).values()];
}

export function replaceChips(source: string, read: (chip: Chip) => string): string {
  let text = "";
  let end = 0;
  for (const { chip, from, to } of chipsIn(source)) {
    text += source.slice(end, from) + read(chip);
    end = to;
  }
  return text + source.slice(end);
}

/** Text from elsewhere must never turn into a mention. */
export function withoutMarkers(text: string): string {
  return text.replace(MARKERS, "");
}

/** A chip as it stands now, after any rename or close. */
export interface Mention {
  id: TerminalId;
  label: string;
  terminal: TerminalView | undefined;
  isClosed: boolean;
}

export function resolve({ id, label }: TerminalChip, terminals: readonly TerminalView[]): Mention {
  const terminal = terminals.find((it) => it.id === id);
  const isClosed = !terminal || !isOpen(terminal);
  return { id, label: terminal ? addressOf(terminal) : label, terminal, isClosed };
}
