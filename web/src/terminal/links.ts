/** Web addresses in the output, and OSC 8 hyperlinks. A plain click is left to selection and the program. */

import { WebLinksAddon } from "@xterm/addon-web-links";
import type { Terminal } from "@xterm/xterm";

import { isMac } from "../design/shortcuts";

export function handleLinks(xterm: Terminal): void {
  const handler = {
    activate: (event: MouseEvent, address: string) => {
      const isAskedFor = isMac ? event.metaKey : event.ctrlKey;
      if (isAskedFor && /^https?:\/\//i.test(address))
        window.open(address, "_blank", "noopener,noreferrer");
    },
    // A hyperlink's text may say anything, so this shows where it leads.
    hover: (_: MouseEvent, address: string) =>
      xterm.element?.setAttribute("title", `${address}\n${isMac ? "⌘" : "Ctrl"}-click to open`),
    leave: () => xterm.element?.removeAttribute("title"),
  };
  xterm.options.linkHandler = handler;
  xterm.loadAddon(new WebLinksAddon(handler.activate, handler));
}
