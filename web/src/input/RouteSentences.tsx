// Says who will get the message and where the answer will go.

import { Fragment, type ReactNode } from "react";
import type { TerminalView } from "../hub/generated";
import { addressOf, isOpen } from "../hub/terminals";
import styles from "./AgentInput.module.css";
import type { Route } from "./message";

export function RouteSentences({ route, self }: { route: Route; self: TerminalView }) {
  const { kind, receivers, helpers } = route;
  if (kind === "own")
    return (
      <>
        To <bdi>{addressOf(self)}</bdi>, as your own words.
      </>
    );
  const open = receivers.map(({ label, isClosed }) => (
    <>
      <bdi>{label}</bdi>
      {isClosed && <span className={styles.closed}> (closed)</span>}
    </>
  ));
  const started = helpers.map(({ agent, worktree }) => (
    <>
      a new <bdi>{agent}</bdi> agent in {worktree ? "a fresh git worktree" : self.project}
    </>
  ));
  const [asked, told] = kind === "request" ? [[...open, ...started], []] : [started, open];
  return (
    <>
      {asked.length > 0 && (
        <>
          Request to {listed(asked)}. {whereAnswersGo("request", asked.length, self)}
          {told.length > 0 && " "}
        </>
      )}
      {told.length > 0 && (
        <>
          Note to {listed(told)}. {whereAnswersGo("note", told.length, self)}
        </>
      )}
    </>
  );
}

function whereAnswersGo(kind: "request" | "note", count: number, self: TerminalView): string {
  if (kind === "note")
    return count > 1
      ? "Each answer stays in its own terminal."
      : "The answer stays in that terminal.";
  const subject = count > 1 ? "The answers come back to" : "The answer comes back to";
  if (!isOpen(self)) return `${subject} the conversation in Activity, as this terminal is closed.`;
  return self.agent === null
    ? `${subject} the receipt, as this terminal has no agent.`
    : `${subject} this terminal.`;
}

function listed(names: ReactNode[]) {
  return names.map((name, index) => (
    <Fragment key={index}>
      {index > 0 && (index === names.length - 1 ? " and " : ", ")}
      {name}
    </Fragment>
  ));
}
