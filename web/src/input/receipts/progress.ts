// How far a send has come, and so which receipts are worth the room.

import type { MessageView, SentView } from "../../hub/generated";
import { EVIDENCE_LABELS, STATE_LABELS } from "../../messages/labels";

/** Nothing of it is on its way or waits for the person. */
export function isSettled({ message, actions }: SentView): boolean {
  return (
    actions.length === 0 && !isOnItsWay(message) && !(message.reply && isOnItsWay(message.reply))
  );
}

/** A receipt is dismissed as it stands, so a late answer brings it back. */
export function stamp({ message }: SentView): string {
  return `${message.id}:${message.state}`;
}

/** The last send, and any earlier one that the person may still be waiting for. */
export function current(receipts: readonly SentView[]): SentView[] {
  const last = receipts.at(-1)?.message;
  return receipts.filter((receipt, index) => {
    const { state, open, body, to, reply } = receipt.message;
    const isRepeated = receipts.slice(index + 1).some(({ message }) => message.to === to);
    const isOfLastSend = body === last?.body && !isRepeated;
    const isAnsweredOnlyHere = reply?.evidence === "board";
    return isOfLastSend || !isSettled(receipt) || state === "failed" || open || isAnsweredOnlyHere;
  });
}

/** Why the answer or the message waits, or else the evidence that it arrived. */
export function detail({ reason, evidence, reply }: MessageView): string {
  if (reply?.evidence === null) {
    return `The answer is ${reply.state}. ${reply.reason?.text ?? ""}`.trim();
  }
  return reason?.text ?? (evidence ? EVIDENCE_LABELS[evidence] : "");
}

export function announcement(message: MessageView): string {
  return `${message.to}: ${STATE_LABELS[message.state]}. ${detail(message)}`;
}

function isOnItsWay({ state }: MessageView): boolean {
  return state === "queued" || state === "delivering" || state === "unconfirmed";
}
