// The editor's own form of a message, as drafts and history keep it: text with chips inside.

import type { TerminalId, TerminalView } from "../hub/generated";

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
export type Chip = TerminalChip | FileChip;
export interface PlacedChip {
  chip: Chip;
  from: number;
  to: number;
}

// Unicode reserves these for an application's own annotations, so no text needs them.
const OPEN = "\uFFF9";
const CLOSE = "\uFFFB";
const MARKERS = /[\uFFF9\uFFFB]/g;
const TOKEN = /\uFFF9(terminal|file) ([^\s\uFFF9\uFFFB]*)\uFFFB/g;

export function address(terminal: TerminalView): string {
  return `${terminal.project}/${terminal.name}`;
}

export function chipFor(terminal: TerminalView): TerminalChip {
  return { kind: "terminal", id: terminal.id, label: address(terminal) };
}

export function token(chip: Chip): string {
  const fields: Record<string, string> =
    chip.kind === "terminal"
      ? { id: chip.id, label: chip.label }
      : { folder: chip.folder, path: chip.path };
  return `${OPEN}${chip.kind} ${new URLSearchParams(fields).toString()}${CLOSE}`;
}

export function chipsIn(source: string): PlacedChip[] {
  return [...source.matchAll(TOKEN)].flatMap(({ 0: whole, 1: kind, 2: fields, index }) => {
    const [first, second] = [...new URLSearchParams(fields).values()];
    if (first === undefined || second === undefined) return [];
    const chip: Chip =
      kind === "terminal"
        ? { kind, id: first, label: second }
        : { kind: "file", folder: first, path: second };
    return [{ chip, from: index, to: index + whole.length }];
  });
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
  const isClosed = !terminal || terminal.state === "closed";
  return { id, label: terminal ? address(terminal) : label, terminal, isClosed };
}
