// Where the person answers an agent's request.

import { useState, type SubmitEvent } from "react";
import { Button } from "../design/Button";
import { toastError } from "../design/toast";
import type { MessageId } from "../hub/generated";
import { callOnce } from "../hub/once";
import { useIsOnline } from "../hub/store";
import styles from "./messages.module.css";
import { setEdit, useEdit } from "./texts";

export function AnswerBox({ id }: { id: MessageId }) {
  const text = useEdit(id)?.text ?? "";
  const isOnline = useIsOnline();
  const [isPending, setPending] = useState(false);

  function send(event: SubmitEvent) {
    event.preventDefault();
    if (isPending) return;
    setPending(true);
    callOnce({ person: { answer: { id, text } } })
      .then(() => setEdit(id, undefined), toastError)
      .finally(() => setPending(false));
  }

  return (
    <form className={styles.answer} onSubmit={send}>
      <textarea
        className={styles.editor}
        aria-label="Your answer"
        placeholder="Your answer"
        dir="auto"
        rows={2}
        value={text}
        onChange={({ target }) => setEdit(id, { original: "", text: target.value })}
      />
      <Button
        type="submit"
        size="small"
        variant="primary"
        isDisabled={!isOnline || text.trim() === ""}
        aria-disabled={isPending || undefined}
      >
        Answer
      </Button>
    </form>
  );
}
