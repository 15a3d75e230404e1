// The hub's latest word on everything that the page shows.

import { create } from "zustand";
import type { TerminalId, TerminalView, Workspace } from "./generated";

export type Connection = "connecting" | "online" | "offline" | "signed_out";

interface Hub {
  connection: Connection;
  /** False until the first workspace arrives. Offline, the last one stays. */
  isLoaded: boolean;
  workspace: Workspace;
}

export const useHub = create<Hub>(() => ({
  connection: "connecting",
  isLoaded: false,
  workspace: {
    projects: [],
    terminals: [],
    receipts: [],
    launchers: [],
    settings: [],
    warnings: [],
  },
}));

/** The selector must return a part of the workspace or a primitive, never a new array or object. */
export function useWorkspace<Part>(selector: (workspace: Workspace) => Part): Part {
  return useHub((hub) => selector(hub.workspace));
}

export function useConnection(): Connection {
  return useHub((hub) => hub.connection);
}

export function useTerminal(id: TerminalId | null): TerminalView | undefined {
  return useWorkspace(({ terminals }) => terminals.find((terminal) => terminal.id === id));
}
