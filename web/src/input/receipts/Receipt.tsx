// One send to one terminal: where it stands, why, its answer, and what the person can do.

import { CornerDownRight, X } from "lucide-react";
import { useState } from "react";
import { Button as PlainButton } from "react-aria-components";
import { Button } from "../../design/Button";
import { IconButton } from "../../design/IconButton";
import { Prose } from "../../design/Prose";
import { call } from "../../hub/client";
import type { Command, MessageView, SentView } from "../../hub/generated";
import { problemOf, type Problem } from "../problem";
import { EVIDENCE_LABELS, isSettled, STATE_LABELS } from "./progress";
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
          {message.evidence && (
            <span className={styles.evidence}>{EVIDENCE_LABELS[message.evidence]}</span>
          )}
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
      {message.reason && (
        <p className={styles.reason}>
          <Prose>{message.reason.text}</Prose>
        </p>
      )}
      {message.reply && <Answer reply={message.reply} extent={extent} />}
      {problem && (
        <p role="alert" className={styles.problem}>
          <Prose>{`${problem.cause} ${problem.next}`}</Prose>
        </p>
      )}
    </li>
  );
}

function Answer({ reply, extent }: { reply: MessageView; extent: "line" | "start" | "whole" }) {
  return (
    <>
      <div className={styles.answer}>
        <CornerDownRight size={12} role="img" aria-label="Answer" />
        <p data-extent={extent}>{reply.body}</p>
      </div>
      {(reply.state !== "delivered" || reply.reason) && (
        <p className={styles.reason}>
          The answer to <bdi>{reply.to}</bdi>: {STATE_LABELS[reply.state]}.{" "}
          {reply.reason && <Prose>{reply.reason.text}</Prose>}
        </p>
      )}
    </>
  );
}
