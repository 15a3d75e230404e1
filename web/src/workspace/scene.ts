// What is on show: the hub's workspace, seen from where the person is.

import { useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import type { Layout, ProjectView, TerminalView, Workspace } from "../hub/generated";
import { useHub, useWorkspace } from "../hub/store";
import { drawable, isSameLayout, withTerminal } from "./layout";
import { useView, type View } from "./view";

export interface Scene {
  project: ProjectView;
  layout: Layout;
  isAuto: boolean;
  /** One for each pane. */
  terminals: (TerminalView | undefined)[];
  focusedPane: number;
  focused: TerminalView | undefined;
}

/** Undefined while there is no project. */
export function useScene(): Scene | undefined {
  const workspace = useWorkspace((all) => all);
  const view = useView(
    useShallow(({ folder, pending, held, focused }) => ({ folder, pending, held, focused })),
  );
  return useMemo(() => sceneOf(workspace, view), [workspace, view]);
}

export function currentScene(): Scene | undefined {
  return sceneOf(useHub.getState().workspace, useView.getState());
}

type Standpoint = Pick<View, "folder" | "pending" | "held" | "focused">;

function sceneOf(workspace: Workspace, view: Standpoint): Scene | undefined {
  const project =
    workspace.projects.find(({ folder }) => folder === view.folder) ?? workspace.projects[0];
  if (!project) return undefined;
  const find = (id: string | null) => workspace.terminals.find((terminal) => terminal.id === id);
  const pending = view.pending?.folder === project.folder ? view.pending.layout : undefined;

  let layout = drawable(pending ?? project.layout, (id) => find(id) !== undefined);
  const held = find(view.held);
  if (held && !layout.panes.includes(held.id)) {
    const free = layout.panes.indexOf(null);
    layout = withTerminal(layout, free < 0 ? layout.panes.length - 1 : free, held.id);
  }

  const wanted = view.focused[project.folder];
  const focusedPane = Math.max(
    0,
    layout.panes.findIndex((id, pane) => (id ?? pane) === wanted),
  );
  const terminals = layout.panes.map(find);
  const isAuto = project.is_auto && !pending;
  return { project, layout, isAuto, terminals, focusedPane, focused: terminals[focusedPane] };
}

/**
 * The auto layout comes and goes by itself, so it must not take away the terminal that has the
 * keyboard or Agent Input. This runs before each new workspace is drawn.
 */
export function holdThroughAutoLayout(): void {
  useHub.subscribe((hub, earlier) => {
    const view = useView.getState();
    const now = sceneOf(hub.workspace, view);
    if (!now) return;
    const { folder } = now.project;
    const before = sceneOf(earlier.workspace, view);
    if (before && isSameLayout(before.project.layout, now.project.layout)) return;

    // After a reload, a terminal that was held and had the keyboard is both again.
    if (!before && view.held === view.focused[folder]) return;

    const isInUse =
      view.isInputOpen ||
      view.dialog !== null ||
      document.activeElement?.closest("[data-pane], [role=menu]");
    const focused = before ? before.focused?.id : view.focused[folder];
    if ((now.isAuto || before?.isAuto) && isInUse && typeof focused === "string") {
      useView.setState({ held: focused, focused: { ...view.focused, [folder]: focused } });
    } else {
      useView.setState({ held: null });
    }
  });
}
