/** A terminal as a paired device follows it: at the size that it has, and trusted only while fresh. */

import type { ToPane } from "../hub/generated";
import { encodeTap } from "./keys/encode";
import { followKeyModes } from "./keys/modes";
import { Link, LONGEST_FRAME } from "./link";
import { newScreen, RESET } from "./screen";

/** The hub's heartbeat comes every 5 s, so by now one is overdue. */
const OVERDUE_MS = 7_000;

export type Freshness =
  { link: "connecting" | "live" | "ended" } | { link: "stale"; since: number };

export class Mirror {
  readonly xterm = newScreen({ disableStdin: true, cursorInactiveStyle: "block" });
  readonly #modes = followKeyModes(this.xterm);
  readonly #link: Link;
  readonly #changed: (freshness: Freshness) => void;
  #freshness: Freshness = { link: "connecting" };
  /** Stands for the snapshot that the screen builds on. Undefined once its connection is in doubt. */
  #snapshot: { isWhole: boolean } | undefined;
  #heardAt = 0;
  #overdue: number | undefined;

  constructor(id: string, changed: (freshness: Freshness) => void) {
    this.#changed = changed;
    this.#link = new Link(id, {
      told: (message) => this.#take(message),
      output: (bytes, drawn) => this.#draw(bytes, drawn),
      lost: () => this.#distrust(),
    });
  }

  /** Starts from a new snapshot, whatever became of the last connection. */
  connect(): void {
    if (this.#freshness.link === "ended") return;
    this.#distrust();
    this.#link.connect();
  }

  press(key: string): void {
    if (this.#freshness.link !== "live") return;
    const keys = encodeTap(key, this.#modes(), this.xterm.modes.applicationCursorKeysMode);
    this.#link.press(new TextEncoder().encode(keys));
  }

  dispose(): void {
    this.#snapshot = undefined;
    clearTimeout(this.#overdue);
    this.#link.close();
    this.xterm.dispose();
  }

  #take(message: ToPane): void {
    switch (message.type) {
      case "reset":
        this.#distrust();
        this.#snapshot = { isWhole: false };
        this.xterm.write(RESET);
        break;
      case "size":
        // In its place in the output, which xterm.js draws in its own time.
        this.xterm.write("", () => this.xterm.resize(message.columns, message.rows));
        break;
      case "exited":
        this.#report({ link: "ended" });
        break;
      case "heartbeat":
        this.#hear();
    }
  }

  #draw(bytes: Uint8Array, drawn: () => void): void {
    const snapshot = this.#snapshot;
    this.xterm.write(bytes, () => {
      drawn();
      if (!snapshot || snapshot !== this.#snapshot) return;
      // A long snapshot comes in full frames, and the screen itself in the last.
      snapshot.isWhole ||= bytes.length < LONGEST_FRAME;
      this.#hear();
    });
  }

  #hear(): void {
    if (!this.#snapshot?.isWhole) return;
    this.#heardAt = Date.now();
    clearTimeout(this.#overdue);
    this.#overdue = window.setTimeout(() => this.connect(), OVERDUE_MS);
    this.#report({ link: "live" });
  }

  #distrust(): void {
    this.#snapshot = undefined;
    clearTimeout(this.#overdue);
    if (this.#freshness.link === "live") this.#report({ link: "stale", since: this.#heardAt });
  }

  #report(freshness: Freshness): void {
    if (["ended", freshness.link].includes(this.#freshness.link)) return;
    this.#freshness = freshness;
    this.#changed(freshness);
  }
}
