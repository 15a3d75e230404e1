// A row of Needs you: a message, a link, or a terminal's dialog or failed turn.

import { memo } from "react";
import { Badge } from "../design/Badge";
import { keepFocus } from "../design/keepFocus";
import type { NeedView } from "../hub/generated";
import { addressOf } from "../hub/terminals";
import { askConsent } from "../links/consent";
import { PERMISSION_LABELS } from "../links/labels";
import { Actions, type Approval } from "./Actions";
import { NEED_LABELS } from "./labels";
import { MessageCard } from "./MessageCard";
import styles from "./messages.module.css";
import { Party, Route } from "./Route";
import { Terms } from "./Terms";

interface Props {
  need: NeedView;
  /** It lies on the card of its terminal or receiver, and does not name that again. */
  compact?: boolean;
}

export const NeedRow = memo(function NeedRow({ need, compact = false }: Props) {
  const { id, kind, reason, message, link, terminal, terms, actions } = need;
  if (message) return <MessageCard row={{ message, need: kind, actions }} compact={compact} />;

  /** It covers what was asked for when the person looked, and nothing that is added meanwhile. */
  async function consented(approval: Approval): Promise<Approval | null> {
    if (terms.length > 0 && !(await askConsent(terms))) return null;
    return { ...approval, only: link?.requested };
  }

  return (
    <article
      ref={keepFocus}
      className={styles.card}
      aria-label={NEED_LABELS[kind]}
      data-need={id}
      data-urgent
    >
      <header className={styles.header}>
        <span className={styles.kind}>
          {NEED_LABELS[kind]}
          {compact && link && " from"}
        </span>
        {link &&
          (compact ? <Party address={link.from} /> : <Route from={link.from} to={link.to} />)}
        {!link && terminal && !compact && <Party address={addressOf(terminal)} />}
      </header>
      {link && kind === "link_request" && (
        <div className={styles.permissions}>
          {link.requested.map((permission) => (
            <Badge key={permission}>{PERMISSION_LABELS[permission]}</Badge>
          ))}
        </div>
      )}
      <p data-reason>{reason.text}</p>
      {kind === "quarantine" && <Terms terms={terms} />}
      <Actions actions={actions} terminal={terminal?.id} onApprove={consented} />
    </article>
  );
});
