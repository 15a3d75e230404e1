// The panes and their dividers. All panes are siblings in a fixed order and only their boxes move,
// so a terminal keeps its element, its socket and the keyboard through any change of layout.

import { useRef, useState } from "react";
import { boxOf, dividersOf, percent } from "../layout";
import { noteFocus, setLayout } from "../navigation";
import type { Scene } from "../scene";
import { Divider } from "./Divider";
import { EmptyPane } from "./EmptyPane";
import styles from "./Stage.module.css";
import { TerminalPane } from "./TerminalPane";

export function Stage({ scene }: { scene: Scene }) {
  const stage = useRef<HTMLDivElement>(null);
  const [drag, setDrag] = useState<{ index: number; position: number } | null>(null);
  const moved = (index: number, position: number) => ({
    ...scene.layout,
    sizes: scene.layout.sizes.map((size, at) => (at === index ? position : size)),
  });
  const layout = drag ? moved(drag.index, drag.position) : scene.layout;
  const panes = scene.terminals
    .map((terminal, pane) => ({ terminal, pane, key: terminal?.id ?? `empty ${pane}` }))
    .sort((one, other) => one.key.localeCompare(other.key));

  return (
    <div ref={stage} className={styles.stage}>
      {panes.map(({ terminal, pane, key }) => {
        const { left, top, width, height } = boxOf(layout, pane);
        return (
          <section
            key={key}
            className={styles.pane}
            style={{
              left: percent(left),
              top: percent(top),
              width: percent(width),
              height: percent(height),
            }}
            aria-label={terminal ? `Terminal ${terminal.name}` : `Empty pane ${pane + 1}`}
            aria-current={pane === scene.focusedPane}
            data-pane={pane}
            onFocus={() => noteFocus(scene, pane)}
          >
            {terminal ? (
              <TerminalPane scene={scene} pane={pane} terminal={terminal} />
            ) : (
              <EmptyPane scene={scene} pane={pane} />
            )}
          </section>
        );
      })}
      {dividersOf(layout).map((divider, index) => (
        <Divider
          key={`${scene.project.folder} ${layout.arrangement} ${index}`}
          divider={divider}
          stage={stage}
          onMove={(position) => setDrag(position === null ? null : { index, position })}
          onSettle={(position) => setLayout(scene, moved(index, position))}
        />
      ))}
    </div>
  );
}
