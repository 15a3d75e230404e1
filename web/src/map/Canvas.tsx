// The map's surface: dragging, linking, and the same by keyboard.

import { ReactFlow, type NodeChangeset, type NodeProps, type XYPosition } from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { memo, useEffect, useMemo, useState, type KeyboardEvent } from "react";
import { ProjectName } from "../design/HostTag";
import type { LinkRow, TerminalId } from "../hub/generated";
import { useIsOnline } from "../hub/store";
import { Arrows } from "./Arrows";
import { focusCard, inspect, link, pointAt } from "./attention";
import { Card } from "./Card";
import { Footer } from "./Footer";
import { neighbour } from "./geometry";
import { boxesOf, nodesOf, type CardNode, type FrameNode, type Heights } from "./graph";
import { measureAhead } from "./sheet";
import type { Team } from "./team";
import styles from "./TeamMap.module.css";
import { MAX_ZOOM, MIN_ZOOM, useFit } from "./useFit";
import { usePlaces } from "./usePlaces";

const NODE_TYPES = { card: Card, frame: Frame };
const KEYS = "Enter opens it. Arrow keys go to its neighbours, and with Shift they move it.";
const LABELS = {
  "node.a11yDescription.default": KEYS,
  "node.a11yDescription.keyboardDisabled": KEYS,
};
const DIRECTIONS: Partial<Record<string, XYPosition>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
/** How far one key moves a card. */
const STEP = 24;

export const Canvas = memo(function Canvas({ teams, links }: { teams: Team[]; links: LinkRow[] }) {
  const isOnline = useIsOnline();
  const [heights, setHeights] = useState<Heights>({});
  const [dragged, setDragged] = useState<TerminalId>();
  const { positions, move, place, reset } = usePlaces();

  const boxes = useMemo(
    () => boxesOf(teams, heights, positions, dragged),
    [teams, heights, positions, dragged],
  );
  const { nodes, bounds } = useMemo(() => nodesOf(teams, boxes, heights), [teams, boxes, heights]);
  const isMeasured = Object.keys(heights).length > 0;
  const { fit, hold } = useFit(bounds);

  useEffect(() => {
    // React Flow draws its nodes just after this.
    const timer = setTimeout(() => {
      const ahead = measureAhead();
      if (ahead) setHeights(ahead);
    });
    return () => clearTimeout(timer);
  }, []);

  function change(changes: NodeChangeset<CardNode | FrameNode>) {
    const measured: Heights = {};
    for (const { id, dimensions } of changes.getByType("dimensions")) {
      if (dimensions && boxes.has(id) && dimensions.height !== heights[id])
        measured[id] = dimensions.height;
    }
    if (Object.keys(measured).length > 0) setHeights((all) => ({ ...all, ...measured }));
    for (const { id, position, dragging } of changes.getByType("position")) {
      if (!position) continue;
      hold();
      setDragged(dragging ? id : undefined);
      (dragging ? move : place)(id, position);
    }
  }

  function press(event: KeyboardEvent<HTMLElement>) {
    const box = boxes.get((event.target as HTMLElement).dataset.id ?? "");
    if (!box) return;
    const direction = DIRECTIONS[event.key];
    if (event.key === "Enter" || event.key === " ") inspect(box.id);
    else if (!direction) return;
    else if (!event.shiftKey) {
      const next = neighbour(box, direction, [...boxes.values()]);
      if (next) focusCard(next.id);
    } else if (isOnline) {
      hold();
      place(box.id, { x: box.x + STEP * direction.x, y: box.y + STEP * direction.y });
    }
    event.preventDefault();
  }

  function tidy() {
    reset();
    fit();
  }

  return (
    <>
      <div className={styles.canvas} data-measured={isMeasured}>
        <ReactFlow
          aria-label="Agents and links"
          nodes={nodes}
          nodeTypes={NODE_TYPES}
          ariaLabelConfig={LABELS}
          minZoom={MIN_ZOOM}
          maxZoom={MAX_ZOOM}
          panOnScroll
          zoomOnDoubleClick={false}
          nodesDraggable={isOnline}
          nodesConnectable={isOnline}
          connectOnClick={false}
          elementsSelectable={false}
          deleteKeyCode={null}
          selectionKeyCode={null}
          multiSelectionKeyCode={null}
          panActivationKeyCode={null}
          isValidConnection={isBetweenTwo}
          onNodesChange={change}
          onConnect={({ source, target }) => link(source, target)}
          onPaneClick={() => inspect(null)}
          onMove={(byHand) => byHand && hold()}
          onKeyDown={press}
          onFocus={({ target }) =>
            target.matches(":focus-visible") && pointAt(target.dataset.id ?? null)
          }
          onBlur={() => pointAt(null)}
        >
          {isMeasured && <Arrows links={links} cards={[...boxes.values()]} />}
        </ReactFlow>
      </div>
      <Footer
        onZoom={hold}
        onFit={fit}
        onTidy={Object.keys(positions).length > 0 && isOnline ? tidy : undefined}
      />
    </>
  );
});

function isBetweenTwo({ source, target }: { source: string; target: string }): boolean {
  return source !== target;
}

function Frame({ data }: NodeProps<FrameNode>) {
  return (
    <div className={styles.frame}>
      <h2>
        <ProjectName {...data.project} />
      </h2>
    </div>
  );
}
