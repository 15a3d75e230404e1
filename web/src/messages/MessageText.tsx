// The start of a message's text, and all of it on request.

import { useState } from "react";
import { Button } from "react-aria-components";
import { classes } from "../design/classes";
import { toastError } from "../design/toast";
import type { MessageView } from "../hub/generated";
import styles from "./messages.module.css";
import { whole as wholeMessage } from "./texts";

/** Counted and not measured, so that nothing is hidden without the button that says so. */
const EXCERPTS = {
  short: { lines: 2, characters: 110 },
  long: { lines: 8, characters: 480 },
};

interface Props {
  message: MessageView;
  excerpt: keyof typeof EXCERPTS;
}

export function MessageText({ message, excerpt }: Props) {
  const [whole, setWhole] = useState<string | null>(null);
  const body = (message.body ?? "").trimEnd();
  const { lines, characters } = EXCERPTS[excerpt];
  const start = Array.from(body.split("\n", lines).join("\n")).slice(0, characters).join("");
  const hasMore = start !== body || message.is_cut === true;

  function toggle() {
    if (whole === null) wholeMessage(message).then(({ body }) => setWhole(body ?? ""), toastError);
    else setWhole(null);
  }

  return (
    <div>
      <p className={styles.text} dir="auto" tabIndex={whole === null ? undefined : 0}>
        {whole ?? (hasMore ? `${start.trimEnd()}…` : body)}
      </p>
      {hasMore && (
        <Button className={classes(styles.more)} aria-expanded={whole !== null} onPress={toggle}>
          {whole === null ? "Show whole text" : "Show less"}
        </Button>
      )}
    </div>
  );
}
