/**
 * Random output for a small screen. It leaves out what xterm.js does differently from the keeper and
 * from xterm, each with its reason.
 */

import fc from "fast-check";

export const COLUMNS = 12;
export const ROWS = 5;

const escaped = (list: string) => list.split("|").map((rest) => `\x1b${rest}`);
const upTo = (max: number) => fc.integer({ min: 0, max });

/** Clusters are whole: xterm.js ends one at a change of style, and the keeper does not. */
const text = fc.constantFrom(
  ..."a|word |  |a line of many words|世|世界世界|é─|e\u0301|🙂|👩\u200d💻|👍🏽|🇯🇵|❤\ufe0f".split(
    "|",
  ),
  ..."\r\n|\r\n|\r\n|\r\n".split("|"),
);

const style = fc.constantFrom(
  ...escaped("[m|[m|[1;3m|[7m|[2;8;9m|[22;24m|[4m|[44m|[93m|[38;2;1;2;3m|[48:2::4:5:6m|[38;5;200m"),
);

const mode = fc
  .tuple(fc.constantFrom(1, 6, 25, 66, 1000, 1003, 1004, 2004), fc.constantFrom("h", "l"))
  .map(([number, action]) => `\x1b[?${number}${action}`);

const command = fc.oneof(
  fc.constantFrom("\r", "\n", "\t", "\b", "x\x1b[3b"),
  fc.constantFrom(...escaped("D|E|H|M|[3g|[J|[K|[1K|[2K|(0|(B|]2;title\x07")),
  // In insert mode xterm.js makes room for each code point of a cluster, and styles what is
  // left of a wide character in its own way.
  fc.constant("\x1b[m\x1b[4hin世\x1b[4l"),
  // At the edge of a row that may not wrap, xterm.js leaves half of a wide character.
  fc.constant("\x1b[?7l\x1b[2Ka line of many words\x1b[?7h"),
  // xterm.js throws on this erasure in the bottom right corner.
  fc.constant("\x1b[5G\x1b[1J"),
  // When it scrolls down, xterm.js ignores the pen's background, and a cursor stays about to wrap.
  fc.constant("\r\x1b[49m\x1b[2T"),
  // The keeper moves a cleared screen to the history, as tmux does. `clear` clears that too.
  fc.constant("\x1b[2J\x1b[3J"),
  fc
    .tuple(fc.oneof(upTo(3), upTo(13)), fc.constantFrom(..."@ABCDEFGILMPXZd".split("")))
    .map(([count, action]) => `\x1b[${count}${action}`),
  fc
    .tuple(upTo(ROWS + 1), upTo(COLUMNS + 1), fc.constantFrom("H", "H", "r"))
    .map(([first, second, action]) => `\x1b[${first};${second}${action}`),
);

const joined = (piece: fc.Arbitrary<string>) =>
  fc.array(piece, { maxLength: 40, size: "max" }).map((pieces) => pieces.join(""));

/** What a program prints that never moves its cursor. */
export const lines = joined(fc.oneof({ arbitrary: text, weight: 3 }, style));

export const drawing = joined(
  fc.oneof({ arbitrary: text, weight: 4 }, { arbitrary: command, weight: 4 }, style, mode),
);

/** In xterm.js each screen has its own scroll region and tab stops, so they are reset for a switch. */
const USUAL = `\x1b[r\x1b[3g\x1b[9G\x1bH`;
export const ENTER_ALTERNATE = `${USUAL}\x1b[2;3H\x1b[?1049h`;
export const LEAVE_ALTERNATE = `${USUAL}\x1b[?1049l`;
