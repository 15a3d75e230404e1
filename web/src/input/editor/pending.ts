// Places in the document that wait for the hub, followed through whatever is typed meanwhile.

import { StateEffect, StateField, type EditorState, type TransactionSpec } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { quoted } from "../message";
import styles from "./editor.module.css";

interface Range {
  from: number;
  to: number;
}
interface Upload {
  file: File;
  at: number;
}

export const setSending = StateEffect.define<Range | null>();

/** The text on its way. Only that is cleared when the hub has taken it. */
export const sendingField = StateField.define<Range | null>({
  create: () => null,
  update(range, { effects, changes }) {
    const effect = effects.findLast((it) => it.is(setSending));
    if (effect) return effect.value;
    if (!range) return null;
    const to = changes.mapPos(range.to, -1);
    return { from: Math.min(changes.mapPos(range.from, 1), to), to };
  },
});

export const startUpload = StateEffect.define<Upload>();
const endUpload = StateEffect.define<File>();

export const uploadsField = StateField.define<readonly Upload[]>({
  create: () => [],
  update(before, { effects, changes }) {
    let uploads = before.map(({ file, at }) => ({ file, at: changes.mapPos(at, -1) }));
    for (const effect of effects) {
      if (effect.is(startUpload)) uploads.push(effect.value);
      if (effect.is(endUpload)) uploads = uploads.filter(({ file }) => file !== effect.value);
    }
    return uploads;
  },
  provide: (field) =>
    EditorView.decorations.from(field, (uploads) => {
      const marks = uploads.map(({ file, at }) =>
        Decoration.widget({ widget: new Uploading(file), side: -1 }).range(at),
      );
      return Decoration.set(marks, true);
    }),
});

/** Puts each path where its file was pasted. A file without one has failed. */
export function finishUploads(
  state: EditorState,
  paths: ReadonlyMap<File, string | null>,
): TransactionSpec {
  const effects = [...paths.keys()].map((file) => endUpload.of(file));
  const from =
    state.field(uploadsField).find(({ file }) => paths.has(file))?.at ?? state.doc.length;
  const words = [...paths.values()].flatMap((path) => (path === null ? [] : [`${quoted(path)} `]));
  if (words.length === 0) return { effects };
  const gap = state.sliceDoc(Math.max(from - 1, 0), from).trim() === "" ? "" : " ";
  const changes = state.changes({ from, insert: gap + words.join("") });
  return { changes, effects, selection: state.selection.map(changes, 1) };
}

class Uploading extends WidgetType {
  readonly file: File;

  constructor(file: File) {
    super();
    this.file = file;
  }

  override eq(other: Uploading): boolean {
    return other.file === this.file;
  }

  toDOM(): HTMLElement {
    const element = document.createElement("span");
    element.className = styles.chip ?? "";
    element.dataset.chip = "uploading";
    element.textContent = `Uploading ${this.file.name}…`;
    return element;
  }
}
