import type { TerminalView } from "./generated";

export function isOpen(terminal: TerminalView): boolean {
  return terminal.state !== "closed";
}

export function isOpenAgent(terminal: TerminalView): boolean {
  return isOpen(terminal) && terminal.agent !== null;
}

export function addressOf(terminal: TerminalView): string {
  return `${terminal.project}/${terminal.name}`;
}
