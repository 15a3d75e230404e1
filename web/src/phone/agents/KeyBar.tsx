import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Delete } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../design/Button";
import styles from "./LiveScreen.module.css";

/** By the names that browsers give them. */
const MOVING: Record<string, ReactNode> = {
  Escape: "Esc",
  Tab: "Tab",
  ArrowLeft: <ArrowLeft size={18} role="img" aria-label="Left" />,
  ArrowUp: <ArrowUp size={18} role="img" aria-label="Up" />,
  ArrowDown: <ArrowDown size={18} role="img" aria-label="Down" />,
  ArrowRight: <ArrowRight size={18} role="img" aria-label="Right" />,
  Enter: "Enter",
};
/** They clear a draft that keeps a message out. */
const CLEARING: Record<string, ReactNode> = {
  Backspace: <Delete size={18} role="img" aria-label="Backspace" />,
  "Control+u": "Ctrl-U",
  "Control+c": "Ctrl-C",
};
const CHOOSING = ["y", "n", "1", "2", "3", "4", "5", "6", "7", "8", "9", "0"];
/** A second Enter or digit could answer the next dialog. */
const REPEATING = /^(Arrow|Backspace|Tab|Escape|Control)/;

interface Props {
  isDisabled: boolean;
  onPress: (key: string) => void;
}

export function KeyBar({ isDisabled, onPress }: Props) {
  const button = (key: string) => (
    <Button
      key={key}
      data-repeats={REPEATING.test(key) || undefined}
      isDisabled={isDisabled}
      onPress={() => onPress(key)}
    >
      {MOVING[key] ?? CLEARING[key] ?? key}
    </Button>
  );
  return (
    <div className={styles.keys} role="group" aria-label="Keys">
      <div>{CHOOSING.map(button)}</div>
      <div>{Object.keys(CLEARING).map(button)}</div>
      <div>{Object.keys(MOVING).map(button)}</div>
    </div>
  );
}
