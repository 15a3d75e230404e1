// The hub's latest word on everything that the page shows.

import { create } from "zustand";
import type { Setting, TerminalId, TerminalView, Workspace } from "./generated";

export type Connection = "connecting" | "online" | "offline" | "signed_out";

interface Hub {
  connection: Connection;
  /** False until the first workspace arrives. Offline, the last one stays. */
  isLoaded: boolean;
  /** While it is offline, when the hub was last heard. */
  staleSince: number | undefined;
  /** This is a device that may only look. */
  isViewOnly: boolean;
  workspace: Workspace;
}

export const useHub = create<Hub>(() => ({
  connection: "connecting",
  isLoaded: false,
  staleSince: undefined,
  isViewOnly: false,
  workspace: {
    projects: [],
    terminals: [],
    receipts: [],
    needs: [],
    open: [],
    settled: [],
    links: [],
    positions: {},
    revision: 0,
    agents: [],
    launchers: [],
    hosts: [],
    phone: { url: null, devices: [], code_expires_at: null },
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

export function useIsOnline(): boolean {
  return useConnection() === "online";
}

export function useIsViewOnly(): boolean {
  return useHub((hub) => hub.isViewOnly);
}

export function useSetting(key: string): Setting["value"] | undefined {
  return useWorkspace(({ settings }) => settings.find((setting) => setting.key === key)?.value);
}

export function useTerminal(id: TerminalId | null): TerminalView | undefined {
  return useWorkspace(({ terminals }) => terminals.find((terminal) => terminal.id === id));
}
