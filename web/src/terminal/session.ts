/** One run of a terminal's program, shown in one pane. */

import { SearchAddon } from "@xterm/addon-search";

import type { ToPane } from "../hub/generated";
import { allowCopying } from "./clipboard";
import { Fit, FONT_SIZE, SCROLLBAR_WIDTH } from "./fit";
import { handleKeys } from "./keys/keyboard";
import { Link } from "./link";
import { handleLinks } from "./links";
import { keeperColours, xtermTheme } from "./look";
import { accelerate } from "./renderer";
import { loadedFont, newScreen, RESET } from "./screen";

/** A pane that has kept its size this long has settled. Each resize makes an agent redraw everything. */
const SETTLING_MS = 150;
/** What follows the Escape of a mouse or focus report. */
const REPORT = /^\[(?:[<M]|[IO]$)/;

export interface Status {
  link: "connecting" | "live" | "lost" | "ended";
  /** The size in force, if another viewer has set it and it is not this pane's. */
  foreignSize?: string;
}

interface Host {
  changed: (status: Partial<Status>) => void;
  leave: () => void;
}

export class Session {
  readonly xterm = newScreen({
    fontSize: FONT_SIZE,
    macOptionClickForcesSelection: true,
    overviewRuler: { width: SCROLLBAR_WIDTH },
  });
  readonly search = new SearchAddon();
  readonly #host: Host;
  readonly #link: Link;
  readonly #fit: Fit;
  readonly #lifetime = new AbortController();
  readonly #resizes = new ResizeObserver(() => this.#awaitSettling());
  #settling: number | undefined;
  #phase: "loading" | "measuring" | "linked" | "ended" = "loading";
  #isOurs = false;
  #isDragging = false;
  #isScrolling = false;

  constructor(id: string, frame: HTMLElement, host: Host) {
    const { xterm } = this;
    this.#host = host;
    this.#fit = new Fit(xterm, frame);
    this.#link = new Link(id, {
      opened: () => this.#describePane(),
      told: (message) => this.#take(message),
      output: (bytes, drawn) => xterm.write(bytes, drawn),
      lost: () => host.changed({ link: "lost" }),
    });
    xterm.loadAddon(this.search);
    allowCopying(xterm);
    handleLinks(xterm);
    handleKeys(xterm, host.leave);
    xterm.open(frame);
    accelerate(xterm, () => this.#awaitSettling());
    this.#passInput();
    this.#followDrags();
    this.#resizes.observe(frame, { box: "border-box" });
    void this.#loadFont();
  }

  /** Gives the terminal this pane's size. */
  claim(): void {
    this.#link.tell({ type: "claim" });
  }

  retheme(): void {
    this.xterm.options.theme = xtermTheme();
    if (this.#phase === "linked") this.#describePane();
  }

  /** The screen stays, to be read and copied. */
  end(): void {
    this.#phase = "ended";
    this.#link.close();
    this.xterm.options.disableStdin = true;
    this.xterm.write("\x1b[?25;1000l");
    this.#host.changed({ link: "ended", foreignSize: undefined });
  }

  dispose(): void {
    this.#lifetime.abort();
    this.#resizes.disconnect();
    clearTimeout(this.#settling);
    this.#link.close();
    this.xterm.dispose();
  }

  async #loadFont(): Promise<void> {
    const family = await loadedFont();
    if (this.#lifetime.signal.aborted) return;
    this.xterm.options.fontFamily = family;
    if (this.#phase === "loading") this.#phase = "measuring";
    this.#settle();
  }

  #take(message: ToPane): void {
    switch (message.type) {
      case "reset":
        this.xterm.write(RESET);
        this.#onceDrawn(() => this.#host.changed({ link: "live" }));
        break;
      case "size":
        this.#isOurs = message.is_yours;
        this.#onceDrawn(() => {
          this.xterm.resize(message.columns, message.rows);
          this.#scale();
        });
        break;
      case "exited":
        this.#onceDrawn(() => this.end());
        break;
      case "heartbeat":
    }
  }

  /** Keeps an action in its place in the output, which xterm.js draws in its own time. */
  #onceDrawn(action: () => void): void {
    this.xterm.write("", () => {
      if (!this.#lifetime.signal.aborted && this.#phase !== "ended") action();
    });
  }

  /** Typing takes the terminal over. Pointing, scrolling and focus are only looking. */
  #passInput(): void {
    const encoder = new TextEncoder();
    // On the alternate screen, the wheel sends arrow keys.
    this.xterm.attachCustomWheelEventHandler(() => {
      this.#isScrolling = true;
      queueMicrotask(() => (this.#isScrolling = false));
      return true;
    });
    this.xterm.onData((data) => {
      const isReport = data.startsWith("\x1b") && REPORT.test(data.slice(1));
      if (!this.#isOurs && !isReport && !this.#isScrolling) this.claim();
      this.#link.press(encoder.encode(data));
    });
    this.xterm.onBinary((data) =>
      this.#link.press(Uint8Array.from(data, (byte) => byte.charCodeAt(0))),
    );
  }

  /** A divider has not settled while it is held, however slowly it moves. */
  #followDrags(): void {
    const options = { capture: true, signal: this.#lifetime.signal };
    const follow = ({ buttons }: PointerEvent) => (this.#isDragging = buttons !== 0);
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
      window.addEventListener(type, follow, options);
    }
  }

  #awaitSettling(): void {
    clearTimeout(this.#settling);
    const settle = () => (this.#isDragging ? this.#awaitSettling() : this.#settle());
    this.#settling = window.setTimeout(settle, SETTLING_MS);
  }

  #settle(): void {
    if (this.#phase === "linked") this.#describePane();
    if (this.#phase === "measuring" && this.#fit.room()) {
      this.#phase = "linked";
      this.#link.connect();
    } else if (this.#phase !== "loading") {
      this.#scale();
    }
  }

  #describePane(): void {
    const room = this.#fit.room();
    if (room) this.#link.tell({ type: "pane", ...room, palette: keeperColours() });
  }

  #scale(): void {
    const { cols, rows } = this.xterm;
    const room = this.#fit.room();
    const isLinked = this.#phase === "linked";
    const isForeign = isLinked && !this.#isOurs && (room?.columns !== cols || room.rows !== rows);
    this.#fit.scale(isLinked && this.#isOurs);
    this.#host.changed({ foreignSize: isForeign ? `${cols} × ${rows}` : undefined });
  }
}
