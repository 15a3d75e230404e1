// What belongs to this browser and not to the hub: where the person is, and what is open.

import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { Layout, TerminalId, TerminalView } from "../hub/generated";

export type OpenDialog =
  | { kind: "palette"; query: string }
  | { kind: "add_project" }
  | { kind: "rename" | "restart" | "close"; terminal: TerminalView };

/** Whichever component draws the place takes the keyboard, as soon as it is there. */
export type FocusRequest = "pane" | "search" | "input" | "sidebar";

export interface View {
  folder: string | null;
  /** By project folder: a terminal, or the number of an empty pane. */
  focused: Record<string, TerminalId | number>;
  isInputOpen: boolean;
  isSidebarOpen: boolean;
  isGuideOpen: boolean;
  /** Stays on show although the auto layout, by coming or going, has no pane for it. */
  held: TerminalId | null;
  /** The person's latest change, until the hub reports it back. */
  pending: { folder: string; layout: Layout } | null;
  dialog: OpenDialog | null;
  focusRequest: FocusRequest | null;
}

export const useView = create<View>()(
  persist(
    (): View => ({
      folder: null,
      focused: {},
      isInputOpen: false,
      isSidebarOpen: true,
      isGuideOpen: true,
      held: null,
      pending: null,
      dialog: null,
      focusRequest: "pane",
    }),
    {
      name: "tieline.view",
      partialize: ({ folder, focused, isInputOpen, isSidebarOpen, isGuideOpen }) => ({
        folder,
        focused,
        isInputOpen,
        isSidebarOpen,
        isGuideOpen,
      }),
    },
  ),
);

/** Notes where the keyboard returns to, which holds even if this dialog gives way to another. */
export function openDialog(dialog: OpenDialog): void {
  const { focusRequest, isInputOpen } = useView.getState();
  const isWriting = isInputOpen && document.activeElement?.closest("[data-dock]");
  useView.setState({ dialog, focusRequest: focusRequest ?? (isWriting ? "input" : "pane") });
}

export function closeDialog(): void {
  useView.setState({ dialog: null });
}

export function openPalette(query = ""): void {
  openDialog({ kind: "palette", query });
}

export function openInput(): void {
  useView.setState({ isInputOpen: true, focusRequest: "input" });
}

export function closeInput(): void {
  useView.setState({ isInputOpen: false, focusRequest: "pane" });
}

export function toggleSidebar(): void {
  useView.setState(({ isSidebarOpen }) => ({
    isSidebarOpen: !isSidebarOpen,
    focusRequest: "pane",
  }));
}

export function focusSidebar(): void {
  useView.setState({ isSidebarOpen: true, focusRequest: "sidebar" });
}

export function searchTerminal(): void {
  useView.setState({ focusRequest: "search" });
}
