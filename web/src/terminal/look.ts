/** The design's tokens, in the forms that xterm.js and the keeper take. */

import type { ISearchOptions } from "@xterm/addon-search";
import type { ITheme } from "@xterm/xterm";

import type { Palette } from "../hub/generated";

const HUES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const PALETTE = [...HUES, ...HUES.map((hue) => `bright-${hue}`)];

function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** A minifier may have shortened the token to `#fff` or to a name. A canvas gives it as `#rrggbb`. */
function colour(name: string): string {
  const context = document.createElement("canvas").getContext("2d");
  if (!context) return token(name);
  context.fillStyle = token(name);
  return context.fillStyle;
}

export function fontFamily(): string {
  return token("font-mono");
}

export function xtermTheme(): ITheme {
  const camelCase = (name: string) =>
    name.replace(/-(.)/, (_, letter: string) => letter.toUpperCase());
  return {
    ...Object.fromEntries(PALETTE.map((name) => [camelCase(name), colour(`term-${name}`)])),
    background: colour("term-background"),
    foreground: colour("term-foreground"),
    cursor: colour("term-cursor"),
    cursorAccent: colour("term-background"),
    selectionBackground: colour("term-selection"),
    overviewRulerBorder: colour("term-background"),
  };
}

export function keeperColours(): Palette {
  const rgb = (name: string): [number, number, number] => {
    const value = parseInt(colour(`term-${name}`).slice(1), 16);
    return [value >> 16, (value >> 8) & 0xff, value & 0xff];
  };
  return {
    is_dark: document.documentElement.dataset.theme === "dark",
    colours: {
      ...Object.fromEntries(PALETTE.map((name, index) => [`4;${index}`, rgb(name)])),
      10: rgb("foreground"),
      11: rgb("background"),
      12: rgb("cursor"),
    },
  };
}

export function matchColours(): ISearchOptions["decorations"] {
  const [match, active] = [colour("warning"), colour("accent")];
  return {
    matchBackground: colour("warning-soft"),
    matchBorder: match,
    matchOverviewRuler: match,
    activeMatchBackground: colour("term-selection"),
    activeMatchBorder: active,
    activeMatchColorOverviewRuler: active,
  };
}
