/** How many cells a pane has room for, and how a terminal of another size is drawn in it. */

import type { Terminal } from "@xterm/xterm";

export const FONT_SIZE = 13;
/** Below this nothing can be read, so the pane scrolls instead. */
const SMALLEST_FONT = 8;
const FONT_STEP = 0.5;
/** Kept free for the history's scroll bar. */
export const SCROLLBAR_WIDTH = 10;

export class Fit {
  readonly #xterm: Terminal;
  readonly #frame: HTMLElement;
  /** At the full font size. */
  #cell = { width: 0, height: 0 };

  constructor(xterm: Terminal, frame: HTMLElement) {
    this.#xterm = xterm;
    this.#frame = frame;
  }

  /** Undefined while the pane is not laid out. */
  room() {
    if (this.#xterm.options.fontSize === FONT_SIZE) {
      const { width, height } = this.#drawn();
      if (width > 0)
        this.#cell = { width: width / this.#xterm.cols, height: height / this.#xterm.rows };
    }
    const { width, height } = this.#space();
    const columns = Math.floor(width / this.#cell.width);
    const rows = Math.floor(height / this.#cell.height);
    if (!(this.#cell.width > 0 && columns > 1 && rows > 0)) return undefined;
    return {
      columns,
      rows,
      cell_width: Math.round(this.#cell.width),
      cell_height: Math.round(this.#cell.height),
    };
  }

  /** By the font's size: under a CSS transform, xterm.js would misplace the mouse. */
  scale(isOurs: boolean): void {
    const { options, cols, rows } = this.#xterm;
    const space = this.#space();
    const ratio = Math.min(
      space.width / cols / this.#cell.width,
      space.height / rows / this.#cell.height,
    );
    if (isOurs || !(ratio < 1)) {
      options.fontSize = FONT_SIZE;
      return;
    }
    // Cells are rounded to pixels, so the ratio gives only a first guess.
    let size = Math.max(Math.ceil((FONT_SIZE * ratio) / FONT_STEP) * FONT_STEP, SMALLEST_FONT);
    for (; size >= SMALLEST_FONT; size -= FONT_STEP) {
      options.fontSize = size;
      const drawn = this.#drawn();
      if (drawn.width <= space.width && drawn.height <= space.height) return;
    }
    this.#frame.scrollTop = this.#frame.scrollHeight;
  }

  #space() {
    return { width: this.#frame.offsetWidth - SCROLLBAR_WIDTH, height: this.#frame.offsetHeight };
  }

  #drawn() {
    const screen = this.#frame.querySelector<HTMLElement>(".xterm-screen");
    return { width: screen?.offsetWidth ?? 0, height: screen?.offsetHeight ?? 0 };
  }
}
