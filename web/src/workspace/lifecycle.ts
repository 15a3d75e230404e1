// Opening, restarting and closing terminals.

import { toastError } from "../design/toast";
import { call, post } from "../hub/client";
import type { Launcher, NewTerminal, TerminalView } from "../hub/generated";
import { keeperColours } from "../terminal/look";
import { useHub } from "../hub/store";
import { isOpenAgent } from "../hub/terminals";
import { arranged, withoutPane } from "./layout";
import { openTerminalsOf, setLayout, showTerminal } from "./navigation";
import { currentScene } from "./scene";
import { openDialog, useView } from "./view";

export function openTerminal(folder: string, launcher: Launcher): void {
  post<TerminalView>("/api/terminals", {
    ...({ folder, launcher } satisfies NewTerminal),
    palette: keeperColours(),
  })
    .then(reported)
    .then(showTerminal, toastError);
}

export async function restart({ id }: TerminalView): Promise<void> {
  await post(`/api/terminals/${id}/restart`, { palette: keeperColours() });
  useView.setState({ focusRequest: "pane" });
}

/** The person is done with it, so its pane is freed. One that ends by itself stays on show. */
export async function close({ id }: TerminalView): Promise<void> {
  await call({ person: { close: { target: id } } });
  const scene = currentScene();
  if (scene?.layout.panes.includes(id) && !scene.isAuto) {
    const layout = withoutPane(scene.layout, scene.layout.panes.indexOf(id));
    const spare = openTerminalsOf(scene).filter((other) => other !== id);
    setLayout(
      scene,
      layout.arrangement === "single" ? arranged(layout, "single", undefined, spare) : layout,
    );
  }
  useView.setState({ focusRequest: "pane" });
}

/** Asks first where a live agent would be lost. */
export function askTo(kind: "restart" | "close", terminal: TerminalView): void {
  if (isOpenAgent(terminal)) openDialog({ kind, terminal });
  else ({ restart, close })[kind](terminal).catch(toastError);
}

/** Resolves once the workspace has the terminal, since a pane cannot show it earlier. */
function reported(terminal: TerminalView): Promise<TerminalView> {
  return new Promise((resolve) => {
    const check = () => {
      if (!useHub.getState().workspace.terminals.some(({ id }) => id === terminal.id)) return;
      stop();
      resolve(terminal);
    };
    const stop = useHub.subscribe(check);
    check();
  });
}
