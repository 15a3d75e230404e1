// Earlier messages under the arrow keys. As in a shell, stepping away from a text does not lose it.

import { StateEffect, StateField, type EditorState, type TransactionSpec } from "@codemirror/state";
import { keymap, type EditorView } from "@codemirror/view";

/** Slot 0 is the draft; the history follows, newest first. */
interface Recall {
  slots: readonly string[];
  index: number;
}

const setRecall = StateEffect.define<Recall>();

const recallField = StateField.define<Recall>({
  create: () => ({ slots: [""], index: 0 }),
  update: (recall, { effects }) => effects.findLast((it) => it.is(setRecall))?.value ?? recall,
});

export function setHistory(history: readonly string[]): StateEffect<Recall> {
  return setRecall.of({ slots: ["", ...history], index: 0 });
}

export function isRecalling(state: EditorState): boolean {
  return state.field(recallField).index > 0;
}

/** Merely looking at an earlier message does not replace the draft. Changing it does. */
export function draftOf(state: EditorState): string {
  const { slots, index } = state.field(recallField);
  const shown = state.doc.toString();
  return index > 0 && shown === slots[index] ? (slots[0] ?? "") : shown;
}

/** The draft that the person stepped away from, if they have. */
export function draftBehind(state: EditorState): string {
  return isRecalling(state) ? (state.field(recallField).slots[0] ?? "") : "";
}

export function step(state: EditorState, by: 1 | -1): TransactionSpec | null {
  const { slots, index } = state.field(recallField);
  const insert = slots[index + by];
  if (insert === undefined) return null;
  return {
    changes: { from: 0, to: state.doc.length, insert },
    selection: { anchor: insert.length },
    effects: setRecall.of({ slots: slots.with(index, state.doc.toString()), index: index + by }),
    scrollIntoView: true,
  };
}

function stepAtEdge(view: EditorView, by: 1 | -1): boolean {
  const { selection, doc } = view.state;
  const isDown = by < 0;
  const isAtEdge =
    view.moveToLineBoundary(selection.main, isDown).head === (isDown ? doc.length : 0);
  const change = selection.main.empty && isAtEdge ? step(view.state, by) : null;
  if (change) view.dispatch(change);
  return change !== null;
}

export const recall = [
  recallField,
  keymap.of([
    { key: "ArrowUp", run: (view) => stepAtEdge(view, 1) },
    { key: "ArrowDown", run: (view) => stepAtEdge(view, -1) },
  ]),
];
