/** Decides whether a key is the page's, the browser's or the program's. */

import type { Terminal } from "@xterm/xterm";

import { isForInputMethod } from "../../design/composing";
import { isAppShortcut, isMac } from "../../design/shortcuts";
import { toastError } from "../../design/toast";
import { encodeKey } from "./encode";
import { followKeyModes } from "./modes";

export const LEAVE_KEYS = "Shift+Escape";

export function handleKeys(xterm: Terminal, leave: () => void): void {
  const modes = followKeyModes(xterm);
  /** The program hears of a key's release only if it heard of the press. */
  const down = new Set<string>();
  const copy = () => {
    if (xterm.hasSelection()) navigator.clipboard.writeText(xterm.getSelection()).catch(toastError);
  };

  xterm.attachCustomKeyEventHandler((event) => {
    if (isForInputMethod(event) || event.type === "keypress") return true;
    if (event.type === "keyup") {
      const release = down.delete(event.code) ? encodeKey(event, modes()) : undefined;
      if (release !== undefined) xterm.input(release, false);
      return true;
    }
    const letter = commandLetter(event);
    const command = isLeaveKey(event) ? leave : letter === "c" && copy;
    if (command) {
      event.preventDefault();
      event.stopPropagation();
      command();
      return false;
    }
    if (letter === "v" || isAppShortcut(event)) return false;
    if (event.metaKey || isTerminalKey(event) || isSymbolEntry(event)) return true;
    down.add(event.code);
    const keys = encodeKey(event, modes());
    if (keys === undefined) return true;
    event.preventDefault();
    event.stopPropagation();
    xterm.input(keys);
    return false;
  });
}

/** As in native terminals: with Command on a Mac, and elsewhere with Ctrl and Shift. */
function commandLetter({ key, metaKey, ctrlKey, shiftKey, altKey }: KeyboardEvent): string {
  const isCommand = isMac ? metaKey && !ctrlKey && !shiftKey : ctrlKey && shiftKey && !metaKey;
  return isCommand && !altKey ? key.toLowerCase() : "";
}

function isLeaveKey(event: KeyboardEvent): boolean {
  return event.key === "Escape" && event.shiftKey;
}

/** Paging through the history, and pasting. */
function isTerminalKey({ key, shiftKey }: KeyboardEvent): boolean {
  return shiftKey && ["PageUp", "PageDown", "Insert"].includes(key);
}

/** AltGr, or a Mac's Option, is how many layouts type `@` or `{`. */
function isSymbolEntry(event: KeyboardEvent): boolean {
  return event.key.length === 1 && (event.getModifierState("AltGraph") || (isMac && event.altKey));
}
