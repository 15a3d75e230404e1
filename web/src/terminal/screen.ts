/** An xterm.js that draws a keeper's output as the keeper reads it. */

import "@xterm/xterm/css/xterm.css";

import { type ITerminalOptions, Terminal } from "@xterm/xterm";

import { useHub } from "../hub/store";
import { textOf } from "../settings/values";
import { fontFamily, xtermTheme } from "./look";
import { ignoreQueries } from "./queries";
import { measureClusters } from "./widths";

/** WCAG's for text. It keeps an agent that is set to a dark theme readable on a light page. */
const LEAST_CONTRAST = 4.5;
/** A browser loads only the font files that a text needs. This needs the Latin one and both of symbols. */
const SAMPLE = "a⎿⏵";

/** Ends a sequence that was cut off, resets, and undoes the colours and hidden cursor that outlive that. */
export const RESET = "\x18\x1bc\x1b]104\x07\x1b]110\x07\x1b]111\x07\x1b]112\x07\x1b[?25h";

export function newScreen(options: ITerminalOptions): Terminal {
  const xterm = new Terminal({
    allowProposedApi: true,
    fontFamily: "monospace",
    minimumContrastRatio: LEAST_CONTRAST,
    rescaleOverlappingGlyphs: true,
    scrollback: Number(textOf(useHub.getState().workspace.settings, "retention.history_lines")),
    theme: xtermTheme(),
    ...options,
  });
  measureClusters(xterm);
  ignoreQueries(xterm);
  return xterm;
}

/** xterm.js measures a font once, when it is set. One that fails to load leaves the next in the list. */
export async function loadedFont(): Promise<string> {
  await Promise.allSettled([document.fonts.load(`1em ${fontFamily()}`, SAMPLE)]);
  return fontFamily();
}
