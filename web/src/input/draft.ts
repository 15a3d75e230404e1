// Keeps one terminal's draft in the hub. What the hub has not confirmed yet is in the browser's
// storage, written with each key, so that neither a reload nor an absent hub loses it.

import { call } from "../hub/client";
import type { Composition, Editor, TerminalId } from "../hub/generated";
import { stored } from "./stored";

/** A pause in typing. */
const SAVE_DELAY_MS = 300;

export class Draft {
  readonly #id: TerminalId;
  readonly #unsaved;
  /** The last send that the hub has not confirmed. It may have arrived all the same. */
  readonly #attempt;
  /** The hub's draft, as this page last saw or saved it. */
  #known: string | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(id: TerminalId) {
    this.#id = id;
    this.#unsaved = stored(`draft.${id}`);
    this.#attempt = stored(`attempt.${id}`);
  }

  get unsaved(): string | null {
    return this.#unsaved.get();
  }

  load(): Promise<Editor> {
    this.#saveNow();
    return this.#inTurn(async () => {
      const editor = await call({ person: { editor: { id: this.#id } } });
      this.#known = editor.draft;
      return editor;
    });
  }

  save(source: string): void {
    this.#unsaved.set(source);
    if (source === "") this.#attempt.set(null);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#saveNow(), SAVE_DELAY_MS);
  }

  /** Trying the same source again reuses its key, so the hub takes it once. */
  async send(message: Omit<Composition, "id" | "key">): Promise<void> {
    const [, earlierKey, earlierSource] = /^(\S+) (.*)$/s.exec(this.#attempt.get() ?? "") ?? [];
    const key = earlierKey && earlierSource === message.source ? earlierKey : crypto.randomUUID();
    this.#attempt.set(`${key} ${message.source}`);
    await this.#inTurn(() => call({ person: { compose: { ...message, id: this.#id, key } } }));
    this.#attempt.set(null);
  }

  #saveNow(): void {
    const saving = this.#inTurn(async () => {
      const text = this.unsaved;
      if (text === null) return;
      await call({ person: { save_draft: { id: this.#id, text, replaces: this.#known } } });
      this.#known = text;
      if (this.unsaved === text) this.#unsaved.set(null);
    });
    // It is still in the browser's storage, and goes with the next key or load.
    saving.catch(() => undefined);
  }

  /** One call at a time, or a late save could bring back a draft that was sent. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work, work);
    this.#queue = result;
    return result;
  }
}
