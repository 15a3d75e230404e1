import { useEffect, useEffectEvent, useRef, type RefObject } from "react";
import { useMove } from "react-aria";
import { percent, type Divider as Place } from "../layout";
import styles from "./Stage.module.css";

const KEY_STEP = 0.02;
/** Finer than a pixel on any screen, and short in the hub's ledger. */
const PRECISION = 10_000;

interface Props {
  divider: Place;
  stage: RefObject<HTMLElement | null>;
  /** Null when the move is over. */
  onMove: (position: number | null) => void;
  onSettle: (position: number) => void;
}

export function Divider({ divider: { axis, position, min, max }, stage, onMove, onSettle }: Props) {
  // Not clamped, so that a pointer which overshoots picks the divider up where it left it.
  const reach = useRef(position);
  const clamped = () =>
    Math.round(Math.min(max, Math.max(min, reach.current)) * PRECISION) / PRECISION;
  const { moveProps } = useMove({
    onMoveStart() {
      reach.current = position;
    },
    onMove({ deltaX, deltaY, pointerType }) {
      const length = (axis === "x" ? stage.current?.clientWidth : stage.current?.clientHeight) ?? 1;
      reach.current +=
        (axis === "x" ? deltaX : deltaY) * (pointerType === "keyboard" ? KEY_STEP : 1 / length);
      onMove(clamped());
    },
    onMoveEnd() {
      onMove(null);
      onSettle(clamped());
    },
  });

  // The auto layout may take the divider away in the middle of a drag.
  const abandon = useEffectEvent(() => onMove(null));
  useEffect(() => () => abandon(), []);

  return (
    <div
      {...moveProps}
      className={styles.divider}
      style={{ [axis === "x" ? "left" : "top"]: percent(position) }}
      role="separator"
      tabIndex={0}
      aria-label={axis === "x" ? "Resize columns" : "Resize rows"}
      aria-orientation={axis === "x" ? "vertical" : "horizontal"}
      aria-valuenow={Math.round(position * 100)}
      aria-valuemin={Math.round(min * 100)}
      aria-valuemax={Math.round(max * 100)}
    />
  );
}
