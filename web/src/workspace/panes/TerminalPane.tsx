import { useRef, type ComponentRef } from "react";
import type { TerminalView as Terminal } from "../../hub/generated";
import { TerminalView } from "../../terminal/TerminalView";
import { useSeen } from "../attention";
import type { Scene } from "../scene";
import { useFocusRequest } from "../useFocusRequest";
import styles from "./Pane.module.css";
import { PaneHeader } from "./PaneHeader";

export function TerminalPane({
  scene,
  pane,
  terminal,
}: {
  scene: Scene;
  pane: number;
  terminal: Terminal;
}) {
  const view = useRef<ComponentRef<typeof TerminalView>>(null);
  const isFocused = pane === scene.focusedPane;
  useFocusRequest("pane", isFocused, () => view.current?.focus());
  useFocusRequest("search", isFocused, () => view.current?.openSearch());
  useSeen(terminal);

  return (
    <>
      <PaneHeader scene={scene} pane={pane} terminal={terminal} />
      <div className={styles.body}>
        <TerminalView ref={view} terminal={terminal} />
      </div>
    </>
  );
}
