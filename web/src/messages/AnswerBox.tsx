// Where the person writes their answer to an agent's request.

import type { MessageId } from "../hub/generated";
import styles from "./messages.module.css";
import { setEdit } from "./texts";

export function AnswerBox({ id, text }: { id: MessageId; text: string }) {
  return (
    <textarea
      className={styles.editor}
      aria-label="Your answer"
      placeholder="Your answer"
      dir="auto"
      rows={2}
      value={text}
      onChange={({ target }) => setEdit(id, { original: "", text: target.value })}
    />
  );
}
