// One terminal's message in the making. It outlives its editor on the screen, so a send or an
// upload finishes, and undo still works, after the person has looked at another terminal.

import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import {
  EditorState,
  Transaction,
  type ChangeSpec,
  type StateField,
  type TransactionSpec,
} from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { createStore, type StoreApi } from "zustand";
import { upload } from "../hub/client";
import type { TerminalId, TerminalView } from "../hub/generated";
import { Draft } from "./draft";
import { chips, terminalsField } from "./editor/chips";
import { fileDrops } from "./editor/fileDrops";
import { pick, queryField, replyDeclined } from "./editor/mentioning";
import {
  finishUploads,
  sendingField,
  setSending,
  startUpload,
  uploadsField,
} from "./editor/pending";
import { draftBehind, draftOf, isRecalling, recall, setHistory } from "./editor/recall";
import { semantics } from "./editor/semantics";
import { problemOf, type Problem } from "./problem";
import { textOf } from "./message";
import { helpersIn, mentionsIn, resolve, type Chip } from "./source";

interface Snapshot {
  state: EditorState;
  problem: Problem | null;
}

const prompts = new Map<TerminalId, Prompt>();

export function promptFor(id: TerminalId): Prompt {
  const prompt = prompts.get(id) ?? new Prompt(id);
  prompts.set(id, prompt);
  return prompt;
}

export class Prompt {
  readonly store: StoreApi<Snapshot>;
  readonly #id: TerminalId;
  readonly #draft: Draft;
  readonly #declined: StateField<boolean>;
  #view: EditorView | undefined;
  #history: string[] = [];
  /** Until then, what is typed adds to the hub's draft and does not replace it. */
  #knowsDraft: boolean;

  constructor(id: TerminalId) {
    this.#id = id;
    this.#draft = new Draft(id);
    this.#declined = replyDeclined(id);
    this.#knowsDraft = this.#draft.unsaved !== null;
    const doc = this.#draft.unsaved ?? "";
    const state = EditorState.create({
      doc,
      selection: { anchor: doc.length },
      extensions: this.#extensions(),
    });
    this.store = createStore<Snapshot>(() => ({ state, problem: null }));
  }

  get state(): EditorState {
    return this.store.getState().state;
  }

  /** Shows the editor until the returned function is called. */
  mount(parent: HTMLElement): () => void {
    const view = new EditorView({
      parent,
      state: this.state,
      scrollTo: EditorView.scrollIntoView(this.state.selection.main),
      dispatchTransactions: (transactions) => this.#apply(transactions),
    });
    this.#view = view;
    return () => {
      this.#view = undefined;
      view.destroy();
    };
  }

  focus(): void {
    this.#view?.focus();
  }

  dispatch(...specs: TransactionSpec[]): void {
    this.#apply([this.state.update(...specs)]);
  }

  /** Takes up the hub's history and, unless the person is ahead of it, its draft. */
  async load(): Promise<void> {
    const before = this.state.doc;
    const { draft, history } = await this.#draft.load();
    const { doc } = this.state;
    const isFirst = !this.#knowsDraft;
    this.#knowsDraft = true;
    this.#history = history;
    if (isRecalling(this.state)) return;
    this.dispatch({ effects: setHistory(history) });
    if (draft === doc.toString() || (!isFirst && (doc !== before || this.#draft.unsaved !== null)))
      return;
    const changes = this.state.changes({ from: 0, to: isFirst ? 0 : doc.length, insert: draft });
    const annotations = Transaction.addToHistory.of(false);
    this.dispatch({ changes, selection: { anchor: changes.newLength }, annotations });
  }

  pick(chip: Chip, self: TerminalView): void {
    this.dispatch(pick(this.state, chip, self, this.state.field(this.#declined)));
  }

  /** A change from outside the editor, after which the person types on where they were. */
  edit(spec: ChangeSpec): void {
    const changes = this.state.changes(spec);
    this.dispatch({ changes, selection: this.state.selection.map(changes, 1) });
    this.focus();
  }

  async attach(files: File[], at = this.state.selection.main.to): Promise<void> {
    this.dispatch({ effects: files.map((file) => startUpload.of({ file, at })) });
    const reader = this.#firstReader();
    const paths = new Map<File, string | null>();
    let problem: Problem | null = null;
    for (const file of files) {
      try {
        paths.set(file, (await upload(file, reader)).path);
      } catch (error) {
        paths.set(file, null);
        problem = problemOf(`${file.name} was not attached.`, error);
      }
    }
    this.dispatch(finishUploads(this.state, paths));
    if (problem) this.store.setState({ problem });
  }

  async send(): Promise<void> {
    const { state } = this;
    const terminals = state.field(terminalsField);
    const self = terminals.find(({ id }) => id === this.#id);
    const source = state.doc.toString();
    const text = self ? textOf(source, self, terminals) : "";
    if (text === "" || isBusy(state)) return;

    this.store.setState({ problem: null });
    this.dispatch({ effects: setSending.of({ from: 0, to: source.length }) });
    try {
      const mentions = mentionsIn(source).map(({ id }) => id);
      const insert = draftBehind(state);
      const keeps_draft = insert !== "";
      await this.#draft.send({ text, source, mentions, helpers: helpersIn(source), keeps_draft });
      this.#history = [source, ...this.#history.filter((earlier) => earlier !== source)];
      const sent = this.state.field(sendingField);
      const changes = this.state.changes(sent ? { ...sent, insert } : []);
      const selection = this.state.selection.map(changes, 1);
      this.dispatch({
        changes,
        selection,
        effects: [setSending.of(null), setHistory(this.#history)],
      });
    } catch (error) {
      this.dispatch({ effects: setSending.of(null) });
      this.store.setState({ problem: problemOf("Your text is kept.", error) });
    }
  }

  /** The terminal that the text goes to as it stands, and so the machine on which its files belong. */
  #firstReader(): TerminalId {
    const terminals = this.state.field(terminalsField);
    const mentions = mentionsIn(this.state.doc.toString()).map((chip) => resolve(chip, terminals));
    return mentions.find(({ id, isClosed }) => id !== this.#id && !isClosed)?.id ?? this.#id;
  }

  #apply(transactions: readonly Transaction[]): void {
    const before = this.state;
    const state = transactions.at(-1)?.state ?? before;
    this.#view?.update(transactions);
    this.store.setState(state.doc === before.doc ? { state } : { state, problem: null });
    if (state.doc !== before.doc) this.#draft.save(draftOf(state));
  }

  #extensions() {
    const send = () => {
      void this.send();
      return true;
    };
    return [
      keymap.of([{ key: "Enter", run: send, shift: newLine }]),
      recall,
      history(),
      keymap.of([...standardKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      // A string would also become `aria-placeholder`, which a combobox may not have.
      placeholder(() =>
        Object.assign(document.createElement("span"), {
          textContent: "Write a prompt. Type @ for a terminal, a file or a new agent.",
        }),
      ),
      fileDrops((files, at) => void this.attach(files, at)),
      chips(this.#id),
      semantics,
      [queryField, sendingField, uploadsField, this.#declined],
    ];
  }
}

export function isBusy(state: EditorState): boolean {
  return state.field(sendingField) !== null || state.field(uploadsField).length > 0;
}

function newLine(view: EditorView): boolean {
  view.dispatch(view.state.replaceSelection("\n"), { scrollIntoView: true, userEvent: "input" });
  return true;
}
