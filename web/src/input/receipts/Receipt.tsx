// One send to one terminal: where it stands, why, its answer, and what the person can do.

import { CornerDownRight, X } from "lucide-react";
import { useState } from "react";
import { Button as PlainButton } from "react-aria-components";
import { Button } from "../../design/Button";
import { IconButton } from "../../design/IconButton";
import { Prose } from "../../design/Prose";
import { call } from "../../hub/client";
import type { Command, SentView } from "../../hub/generated";
import { problemOf, type Problem } from "../problem";
import { detail, isSettled, STATE_LABELS } from "./progress";
import styles from "./Receipts.module.css";

interface Props {
  receipt: SentView;
  isCompact: boolean;
  onDismiss: (receipt: SentView) => void;
  onActed: () => void;
}

export function Receipt({ receipt, isCompact, onDismiss, onActed }: Props) {
  const { message, actions } = receipt;
  const [isExpanded, setExpanded] = useState(false);
  const [isActing, setActing] = useState(false);
  const [problem, setProblem] = useState<Problem | null>(null);

  async function act(command: Command) {
    setActing(true);
    setProblem(null);
    try {
      await call(command);
      onActed();
    } catch (error) {
      setProblem(problemOf("", error));
    }
    setActing(false);
  }

  // An answer that waits for approval must be read whole.
  const extent = isExpanded || actions.length > 0 ? "whole" : isCompact ? "line" : "start";

  return (
    <li className={styles.receipt} data-state={message.state}>
      <div className={styles.summary}>
        <PlainButton
          className={styles.toggle}
          aria-expanded={isExpanded}
          onPress={() => setExpanded(!isExpanded)}
        >
          <span className={styles.state}>{STATE_LABELS[message.state]}</span>
          <bdi className={styles.receiver}>{message.to}</bdi>
          <bdi className={styles.excerpt}>{!isExpanded && message.body}</bdi>
          <span className={styles.detail}>
            <Prose>{detail(message)}</Prose>
          </span>
        </PlainButton>
        {actions.map(({ label, command }) => (
          <Button key={label} size="small" isPending={isActing} onPress={() => void act(command)}>
            {label}
          </Button>
        ))}
        {isSettled(receipt) && (
          <IconButton label="Dismiss receipt" icon={X} onPress={() => onDismiss(receipt)} />
        )}
      </div>
      {isExpanded && <p className={styles.body}>{message.body}</p>}
      {message.reply && (
        <div className={styles.answer}>
          <CornerDownRight size={12} role="img" aria-label="Answer" />
          <p data-extent={extent}>{message.reply.body}</p>
        </div>
      )}
      {problem && (
        <p role="alert" className={styles.problem}>
          <Prose>{`${problem.cause} ${problem.next}`}</Prose>
        </p>
      )}
    </li>
  );
}
