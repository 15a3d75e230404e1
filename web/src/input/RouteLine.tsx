// Says who will get the message and where the answer will go.

import { Fragment } from "react";
import { Button } from "../design/Button";
import { Kbd } from "../design/Kbd";
import type { TerminalView } from "../hub/generated";
import styles from "./AgentInput.module.css";
import type { Route } from "./message";
import { address, type Mention } from "./source";

interface Props {
  id: string;
  self: TerminalView;
  route: Route;
  onToggleReply: () => void;
}

export function RouteLine({ id, self, route, onToggleReply }: Props) {
  return (
    <div className={styles.route}>
      <p id={id} aria-live="polite" aria-atomic>
        {route.kind === "own" ? (
          <>
            To <bdi>{address(self)}</bdi>, as your own words.
          </>
        ) : (
          <>
            {route.kind === "request" ? "Request" : "Note"} to <Names of={route.receivers} />.{" "}
            {whereAnswersGo(route.kind, route.receivers.length, self)}
          </>
        )}
      </p>
      {route.kind === "own" ? (
        <span className={styles.keys}>
          <Kbd>Shift+Enter</Kbd> for a new line
        </span>
      ) : (
        <Button variant="ghost" size="small" onPress={onToggleReply}>
          {route.kind === "request" ? "Make it a note" : "Get the answer here"}
        </Button>
      )}
    </div>
  );
}

function whereAnswersGo(kind: "request" | "note", count: number, self: TerminalView): string {
  if (kind === "note")
    return count > 1
      ? "Each answer stays in its own terminal."
      : "The answer stays in that terminal.";
  const subject = count > 1 ? "The answers come back to" : "The answer comes back to";
  return self.agent === null
    ? `${subject} the receipt, as this terminal has no agent.`
    : `${subject} this terminal.`;
}

function Names({ of }: { of: Mention[] }) {
  return of.map(({ id, label, isClosed }, index) => (
    <Fragment key={id}>
      {index > 0 && (index === of.length - 1 ? " and " : ", ")}
      <bdi>{label}</bdi>
      {isClosed && <span className={styles.closed}> (closed)</span>}
    </Fragment>
  ));
}
