/** What passes between the clipboard and the program besides plain text. */

import type { Terminal } from "@xterm/xterm";

import { upload } from "../hub/client";
import type { TerminalId } from "../hub/generated";

const SET_CLIPBOARD = 52;

/** Agents that select with the mouse copy this way. Only the terminal that the person is in may. */
export function allowCopying(xterm: Terminal): void {
  const copy = async (base64: string) => {
    const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    await navigator.clipboard.writeText(new TextDecoder().decode(bytes));
  };
  xterm.parser.registerOscHandler(SET_CLIPBOARD, (body) => {
    // As in any terminal, a request that is malformed or not allowed does nothing.
    if (document.activeElement === xterm.textarea)
      copy(body.slice(body.indexOf(";") + 1)).catch(() => undefined);
    return true;
  });
}

/** A control character could end the paste early, and the rest would be taken for keys. */
export function pasteText(xterm: Terminal, text: string): void {
  xterm.paste(text.replace(/(?![\t\n\r])\p{Cc}/gu, ""));
}

/** Each path is a paste of its own, which is what agents turn into an attachment. */
export async function pasteFiles(xterm: Terminal, files: File[], id: TerminalId): Promise<void> {
  for (const file of files) {
    const { path } = await upload(file, id);
    pasteText(xterm, `${path.replace(/[^\p{L}\p{M}\p{N}_./-]/gu, "\\$&")} `);
  }
}
