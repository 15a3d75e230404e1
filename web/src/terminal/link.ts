/** A pane's socket to its terminal. It comes back by itself, until the program has exited. */

import { openChannel, type Channel, type Data } from "../hub/channel";
import type { FromPane, ToPane } from "../hub/generated";

/** The hub takes no longer frame, and sends none. */
export const LONGEST_FRAME = 32 * 1024;
/** Three missed heartbeats: the socket is half dead. */
const SILENCE_MS = 20_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

export interface Listener {
  opened?: () => void;
  told: (message: ToPane) => void;
  /** More comes only as `drawn` is called. */
  output: (bytes: Uint8Array, drawn: () => void) => void;
  lost: () => void;
}

export class Link {
  readonly #path: string;
  readonly #listener: Listener;
  #channel: Channel | undefined;
  #isOpen = false;
  #listening = new AbortController();
  #timer: number | undefined;
  #retryMs = FIRST_RETRY_MS;
  /** Typed before the first connection. Keys typed during an outage are dropped: they would be stale. */
  #early: Data[] | undefined = [];

  constructor(id: string, listener: Listener) {
    this.#path = `/api/terminals/${encodeURIComponent(id)}`;
    this.#listener = listener;
  }

  connect(): void {
    this.close();
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    let bytes = 0;
    const acknowledge = () => {
      if (!signal.aborted) this.tell({ type: "drawn", bytes });
    };
    const received = (data: Data) => {
      this.#retryMs = FIRST_RETRY_MS;
      this.#after(SILENCE_MS, () => this.#lose());
      if (typeof data !== "string") {
        this.#listener.output(data, () => {
          bytes += data.byteLength;
          acknowledge();
        });
        return;
      }
      const message = JSON.parse(data) as ToPane;
      if (message.type === "heartbeat") acknowledge();
      if (message.type === "exited") this.close();
      this.#listener.told(message);
    };
    this.#channel = openChannel(this.#path, {
      opened: () => this.#opened(),
      received,
      lost: () => this.#lose(),
    });
    this.#after(SILENCE_MS, () => this.#lose());
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#listening.abort();
    this.#channel?.close();
    this.#isOpen = false;
  }

  tell(message: FromPane): void {
    this.#send(JSON.stringify(message));
  }

  press(keys: Uint8Array): void {
    for (let start = 0; start < keys.length; start += LONGEST_FRAME) {
      this.#send(keys.slice(start, start + LONGEST_FRAME));
    }
  }

  #send(frame: Data): void {
    if (this.#isOpen) this.#channel?.send(frame);
    else this.#early?.push(frame);
  }

  #opened(): void {
    this.#isOpen = true;
    this.#listener.opened?.();
    this.#early?.forEach((frame) => this.#send(frame));
    this.#early = undefined;
  }

  #lose(): void {
    this.close();
    this.#early = undefined;
    this.#after(this.#retryMs, () => this.connect());
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
    this.#listener.lost();
  }

  #after(delayMs: number, action: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(action, delayMs);
  }
}
