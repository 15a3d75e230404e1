/** What a closed terminal showed last, for a page that did not see it end. */

import { useCallback } from "react";

import { call } from "../hub/client";
import type { TerminalView } from "../hub/generated";
import { useLiveAnswer } from "../hub/useLiveAnswer";
import styles from "./LastScreen.module.css";

export function LastScreen({ terminal: { id, name } }: { terminal: TerminalView }) {
  const ask = useCallback(() => call({ person: { last_screen: { target: id } } }), [id]);
  const text = useLiveAnswer(ask).view?.text;
  if (!text) return null;
  return (
    <pre className={styles.screen} role="group" aria-label={`Last screen of ${name}`} tabIndex={0}>
      {text}
    </pre>
  );
}
