// The person's moves between projects and panes, and their changes to the layout.

import { toastError } from "../design/toast";
import { call } from "../hub/client";
import type { Arrangement, Layout, TerminalId, TerminalView } from "../hub/generated";
import { useHub } from "../hub/store";
import { isOpen } from "../hub/terminals";
import { arranged, isSameLayout, withNewPane, withoutPane, withTerminal } from "./layout";
import { currentScene, type Scene } from "./scene";
import { openView, useView } from "./view";

export function selectProject(folder: string): void {
  const held = currentScene()?.project.folder === folder ? useView.getState().held : null;
  openView("workspace");
  useView.setState({ folder, held, focusRequest: "pane" });
}

/** Goes to its project, and gives it a pane if it has none: an empty one, or else the focused one. */
export function showTerminal({ id, project_folder }: TerminalView): void {
  selectProject(project_folder);
  const scene = currentScene();
  if (!scene) return;
  const { panes } = scene.layout;
  if (panes.includes(id)) focusPane(scene, panes.indexOf(id));
  else if (scene.isAuto) {
    // The grid is not the person's layout, and must not become it by a look at another terminal.
    useView.setState({ held: id });
    focusOn(scene, id);
  } else
    showInPane(
      scene,
      scene.focused && panes.includes(null) ? panes.indexOf(null) : scene.focusedPane,
      id,
    );
}

export function goToTerminal(id: TerminalId): void {
  const terminal = useHub.getState().workspace.terminals.find((it) => it.id === id);
  if (terminal) showTerminal(terminal);
}

export function showInPane(scene: Scene, pane: number, id: TerminalId): void {
  setLayout(scene, withTerminal(scene.layout, pane, id));
  focusOn(scene, id);
}

export function focusPane(scene: Scene, pane: number): void {
  focusOn(scene, scene.layout.panes[pane] ?? pane);
}

export function focusNeighbour(scene: Scene, step: 1 | -1): void {
  const count = scene.layout.panes.length;
  focusPane(scene, (scene.focusedPane + step + count) % count);
}

/** The keyboard is in that pane already. Once the auto layout is over, moving on ends a hold. */
export function noteFocus({ project, layout, isAuto }: Scene, pane: number): void {
  const target = layout.panes[pane] ?? pane;
  useView.setState(({ focused, held }) => ({
    focused: { ...focused, [project.folder]: target },
    held: isAuto || held === target ? held : null,
  }));
}

export function arrange(scene: Scene, arrangement: Arrangement): void {
  setLayout(scene, arranged(scene.layout, arrangement, scene.focused?.id, openTerminalsOf(scene)));
  focusOn(scene, scene.focused?.id ?? 0);
}

export function addPane(scene: Scene): void {
  setLayout(scene, withNewPane(scene.layout));
  focusOn(scene, scene.layout.panes.length);
}

export function removePane(scene: Scene, pane: number): void {
  setLayout(scene, withoutPane(scene.layout, pane));
  useView.setState({ focusRequest: "pane" });
}

/** Only for what the person does: the hub takes it as their word against the auto layout. */
export function setLayout({ project: { folder } }: Scene, layout: Layout): void {
  const pending = { folder, layout };
  useView.setState({ pending, held: null });

  const settle = () => {
    if (useView.getState().pending === pending) useView.setState({ pending: null });
  };
  // The answer and the new workspace travel apart, and either may come first.
  const settleOnceReported = () => {
    const project = useHub.getState().workspace.projects.find((it) => it.folder === folder);
    if (project && !project.is_auto && isSameLayout(project.layout, layout)) {
      settle();
      return;
    }
    const stop = useHub.subscribe(() => {
      stop();
      settle();
    });
  };
  call({ person: { set_layout: pending } }).then(settleOnceReported, (error: unknown) => {
    settle();
    toastError(error);
  });
}

export function openTerminalsOf({ project }: Scene): TerminalId[] {
  const { terminals } = useHub.getState().workspace;
  return terminals
    .filter((it) => it.project_folder === project.folder && isOpen(it))
    .map(({ id }) => id);
}

function focusOn({ project }: Scene, target: TerminalId | number) {
  openView("workspace");
  useView.setState(({ focused }) => ({
    focused: { ...focused, [project.folder]: target },
    focusRequest: "pane",
  }));
}
