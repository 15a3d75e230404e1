import { RotateCw } from "lucide-react";
import { useRef, type ComponentRef } from "react";
import { Button } from "../../design/Button";
import type { TerminalView as Terminal } from "../../hub/generated";
import { isOpen } from "../../hub/terminals";
import { TerminalView } from "../../terminal/TerminalView";
import { useSeen } from "../attention";
import { askTo } from "../lifecycle";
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
  const closed = useRef<HTMLDivElement>(null);
  const isFocused = pane === scene.focusedPane;
  useFocusRequest("pane", isFocused, () => (closed.current ?? view.current)?.focus());
  useFocusRequest("search", isFocused, () => view.current?.openSearch());
  useSeen(terminal);

  return (
    <>
      <PaneHeader scene={scene} pane={pane} terminal={terminal} />
      <div className={styles.body}>
        <TerminalView ref={view} terminal={terminal} />
      </div>
      {!isOpen(terminal) && (
        <div ref={closed} className={styles.closed} tabIndex={-1}>
          <span>This terminal has closed.</span>
          <Button size="small" icon={RotateCw} onPress={() => askTo("restart", terminal)}>
            Restart
          </Button>
        </div>
      )}
    </>
  );
}
