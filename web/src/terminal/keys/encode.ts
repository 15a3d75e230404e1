/**
 * Keys in the kitty protocol (https://sw.kovidgoyal.net/kitty/keyboard-protocol/) and in xterm's
 * modifyOtherKeys. The keypad's keys are sent as their twins on the main keyboard.
 */

import type { KeyModes } from "./modes";

export type Stroke = Pick<
  KeyboardEvent,
  "type" | "key" | "code" | "repeat" | "shiftKey" | "altKey" | "ctrlKey"
>;

const [DISAMBIGUATE, EVENT_TYPES, ALTERNATES, ALL_KEYS, TEXT] = [1, 2, 4, 8, 16];
const [SHIFT, ALT, CONTROL] = [1, 2, 4];

const CONTROLS: Partial<Record<string, number>> = { Escape: 27, Enter: 13, Tab: 9, Backspace: 127 };

/** A key's number, and the last byte of its sequence. */
// prettier-ignore
const FUNCTIONAL: Partial<Record<string, [number, string]>> = {
  ArrowUp: [1, "A"], ArrowDown: [1, "B"], ArrowRight: [1, "C"], ArrowLeft: [1, "D"], Home: [1, "H"], End: [1, "F"],
  Insert: [2, "~"], Delete: [3, "~"], PageUp: [5, "~"], PageDown: [6, "~"],
  F1: [1, "P"], F2: [1, "Q"], F3: [13, "~"], F4: [1, "S"], F5: [15, "~"], F6: [17, "~"],
  F7: [18, "~"], F8: [19, "~"], F9: [20, "~"], F10: [21, "~"], F11: [23, "~"], F12: [24, "~"],
};

// prettier-ignore
const MODIFIER_KEYS: Partial<Record<string, number>> = {
  ShiftLeft: 57441, ControlLeft: 57442, AltLeft: 57443, ShiftRight: 57447, ControlRight: 57448, AltRight: 57449,
};

// prettier-ignore
const US_PUNCTUATION: Partial<Record<string, string>> = {
  Backquote: "`", Minus: "-", Equal: "=", BracketLeft: "[", BracketRight: "]", Backslash: "\\",
  Semicolon: ";", Quote: "'", Comma: ",", Period: ".", Slash: "/",
};

/** Undefined where the key is sent as in any terminal, which xterm.js does. */
export function encodeKey(
  stroke: Stroke,
  { kitty, modifyOtherKeys }: KeyModes,
): string | undefined {
  const modifiers =
    (stroke.shiftKey ? SHIFT : 0) | (stroke.altKey ? ALT : 0) | (stroke.ctrlKey ? CONTROL : 0);
  if (kitty & (DISAMBIGUATE | ALL_KEYS)) return encodeKitty(stroke, modifiers, kitty);
  if (stroke.type !== "keydown") return undefined;
  const isShifted = modifiers === SHIFT;
  if (modifyOtherKeys === 2 && modifiers !== 0) {
    const code = isShifted ? undefined : (CONTROLS[stroke.key] ?? codePoint(stroke.key));
    const other = stroke.key === "Enter" ? CONTROLS.Enter : code;
    if (other !== undefined) return `\x1b[27;${modifiers + 1};${other}~`;
  }
  // A line feed is a new line in an agent's composer, and the same as Enter in a shell.
  return stroke.key === "Enter" && isShifted ? "\n" : undefined;
}

/** A key that is pressed and let go with no keyboard, such as "ArrowUp", "y" or "Control+u". */
export function encodeTap(name: string, modes: KeyModes, hasApplicationCursor: boolean): string {
  const key = name.replace(/^Control\+/, "");
  const ctrlKey = key !== name;
  const stroke = { key, code: "", repeat: false, shiftKey: false, altKey: false, ctrlKey };
  const [control, arrow] = [ctrlKey ? key.charCodeAt(0) % 32 : CONTROLS[key], FUNCTIONAL[key]?.[1]];
  const text = control === undefined ? key : String.fromCharCode(control);
  const plain = arrow === undefined ? text : `\x1b${hasApplicationCursor ? "O" : "["}${arrow}`;
  const press = encodeKey({ ...stroke, type: "keydown" }, modes) ?? plain;
  return press + (encodeKey({ ...stroke, type: "keyup" }, modes) ?? "");
}

function encodeKitty(stroke: Stroke, modifiers: number, flags: number): string | undefined {
  const isRelease = stroke.type === "keyup";
  if (isRelease && !(flags & EVENT_TYPES)) return undefined;
  const character = codePoint(stroke.key);
  const text = isRelease || modifiers & ~SHIFT ? undefined : character;
  const control = CONTROLS[stroke.key];
  if (!(flags & ALL_KEYS)) {
    // So that `reset` can be typed after a program has crashed.
    const staysPlain =
      control !== undefined && stroke.key !== "Escape" && (modifiers === 0 || isRelease);
    if (staysPlain || text !== undefined || stroke.code in MODIFIER_KEYS) return undefined;
  }
  const [number, final] = FUNCTIONAL[stroke.key] ?? [
    character === undefined
      ? (control ?? MODIFIER_KEYS[stroke.code])
      : characterCodes(stroke, flags),
    "u",
  ];
  if (number === undefined) return undefined;
  const event = !(flags & EVENT_TYPES) ? "" : isRelease ? ":3" : stroke.repeat ? ":2" : "";
  const fields = [
    number,
    modifiers || event ? `${modifiers + 1}${event}` : "",
    flags & TEXT ? text : "",
  ];
  const parameters = fields.join(";").replace(/;+$/, "");
  return `\x1b[${parameters === "1" ? "" : parameters}${final}`;
}

/** The key without Shift, and if asked for, with Shift and as on a US keyboard. */
function characterCodes({ key, code, shiftKey }: Stroke, flags: number): string {
  const us = US_PUNCTUATION[code] ?? /^(?:Key|Digit)(.)$/.exec(code)?.[1]?.toLowerCase();
  // A browser does not tell which symbol lies under a shifted one.
  const isSymbol = key.toLowerCase() === key.toUpperCase();
  const plain = shiftKey && isSymbol ? (us ?? key) : key.toLowerCase();
  const alternates = flags & ALTERNATES ? [shiftKey ? key : plain, us ?? plain] : [];
  const codes = alternates.map((other) => (other === plain ? "" : other.codePointAt(0)));
  return [plain.codePointAt(0), ...codes].join(":").replace(/:+$/, "");
}

/** Undefined for a key with a name, such as "Enter". */
function codePoint(key: string): number | undefined {
  return /^.$/u.test(key) ? key.codePointAt(0) : undefined;
}
