// What a message said before the person edited it.

import { useState } from "react";
import { Button } from "react-aria-components";
import { classes } from "../design/classes";
import { toastError } from "../design/toast";
import type { MessageView } from "../hub/generated";
import styles from "./messages.module.css";
import { whole } from "./texts";

export function Original({ message }: { message: MessageView }) {
  const [text, setText] = useState<string | null>(null);
  if (message.original_body === null) return null;

  function toggle() {
    if (text === null) whole(message).then((it) => setText(it.original_body), toastError);
    else setText(null);
  }

  return (
    <div>
      <Button className={classes(styles.more)} aria-expanded={text !== null} onPress={toggle}>
        {text === null ? "Edited by you. Show original" : "Hide original"}
      </Button>
      {text !== null && (
        <blockquote className={classes(styles.text, styles.original)} dir="auto" tabIndex={0}>
          {text}
        </blockquote>
      )}
    </div>
  );
}
