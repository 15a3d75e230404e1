// The `@word` being typed, what picking turns it into, and the chip that opens the reply channel.

import {
  StateEffect,
  StateField,
  type ChangeSpec,
  type EditorState,
  type TransactionSpec,
} from "@codemirror/state";
import { isolateHistory } from "@codemirror/commands";
import type { TerminalId, TerminalView } from "../../hub/generated";
import { chipFor, chipsIn, mentionsIn, token, type Chip } from "../source";
import { chipRemoval } from "./chips";

export interface Query {
  from: number;
  to: number;
  text: string;
}

/** After one of these, an `@` is part of an address or a path. Japanese and Chinese need no space before it. */
const INSIDE_WORD = /[\p{Script=Latin}\d_.+/@-]/u;
/** Their keyboards give a wide one. */
const AT = /[@＠]/g;
const WORD = /^[@＠][^\s\uFFF9]*$/;

export const closePicker = StateEffect.define();

/** Only a typed `@` opens the picker: one that is pasted, recalled or passed by the cursor does not. */
export const queryField = StateField.define<Query | null>({
  create: () => null,
  update(query, transaction) {
    const { state, changes, effects } = transaction;
    if (effects.some((it) => it.is(closePicker))) return null;
    if (!transaction.docChanged && !transaction.selection) return query;
    const starts = query ? [changes.mapPos(query.from, -1)] : [];
    if (transaction.isUserEvent("input.type")) {
      // An input method brings several characters at once.
      changes.iterChanges((_from, _to, from, _end, typed) => {
        for (const { index } of typed.toString().matchAll(AT)) starts.push(from + index);
      });
    }
    return starts.map((from) => queryAt(state, from)).findLast((it) => it !== null) ?? null;
  },
});

function queryAt(state: EditorState, from: number): Query | null {
  const { head, empty } = state.selection.main;
  const word = state.sliceDoc(from, head);
  const isQuery =
    empty && WORD.test(word) && !INSIDE_WORD.test(state.sliceDoc(Math.max(from - 1, 0), from));
  return isQuery ? { from, to: head, text: word.slice(1) } : null;
}

/** The person has taken this terminal's chip out of this message. */
export function replyDeclined(self: TerminalId) {
  return StateField.define<boolean>({
    create: () => false,
    update(wasDeclined, { docChanged, newDoc, startState, state }) {
      if (!docChanged) return wasDeclined;
      const now = mentioned(state);
      if (newDoc.length === 0 || now.includes(self)) return false;
      return wasDeclined || (now.length > 0 && mentioned(startState).includes(self));
    },
  });
}

export function pick(
  state: EditorState,
  chip: Chip,
  self: TerminalView,
  isDeclined: boolean,
): TransactionSpec {
  const query = state.field(queryField);
  if (!query) return {};
  const isFirstMention =
    chip.kind === "terminal" && chip.id !== self.id && mentioned(state).length === 0;
  const changes = state.changes([
    isFirstMention && !isDeclined ? replyChipInsertion(self) : [],
    { ...chipRemoval(state, query.from, query.to), insert: `${token(chip)} ` },
  ]);
  return {
    changes,
    selection: { anchor: changes.mapPos(chipRemoval(state, query.from, query.to).to, 1) },
    annotations: isolateHistory.of("full"),
    userEvent: "input.complete",
    scrollIntoView: true,
  };
}

export function toggleReplyChip(state: EditorState, self: TerminalView): ChangeSpec {
  const own = chipsIn(state.doc.toString()).filter(
    ({ chip }) => chip.kind === "terminal" && chip.id === self.id,
  );
  const removals = own.map(({ from, to }) => chipRemoval(state, from, to));
  return removals.length > 0 ? removals : replyChipInsertion(self);
}

/** Puts every new agent into a worktree of its own, or none. */
export function setWorktrees(state: EditorState, worktree: boolean): ChangeSpec {
  return chipsIn(state.doc.toString()).flatMap(({ chip, from, to }) =>
    chip.kind === "helper" ? [{ from, to, insert: token({ ...chip, worktree }) }] : [],
  );
}

/** Asks an open terminal in place of a new agent. Its answer comes back here all the same. */
export function askInstead(
  state: EditorState,
  agent: string,
  open: TerminalView,
  self: TerminalView,
): ChangeSpec {
  const placed = chipsIn(state.doc.toString()).find(
    ({ chip }) => chip.kind === "helper" && chip.agent === agent,
  );
  if (!placed) return [];
  return [
    mentioned(state).includes(self.id) ? [] : replyChipInsertion(self),
    { from: placed.from, to: placed.to, insert: token(chipFor(open)) },
  ];
}

/** It leads the message, so that it is no part of the text. */
function replyChipInsertion(self: TerminalView) {
  return { from: 0, insert: `${token(chipFor(self))} ` };
}

function mentioned(state: EditorState): TerminalId[] {
  return mentionsIn(state.doc.toString()).map(({ id }) => id);
}
