// How far a send has come, and so which receipts are worth the room.

import type { Evidence, MessageView, SentView, StateName } from "../../hub/generated";

export const STATE_LABELS: Record<StateName, string> = {
  queued: "Queued",
  delivering: "Delivering",
  delivered: "Delivered",
  answered: "Answered",
  unconfirmed: "Unconfirmed",
  cancelled: "Cancelled",
  failed: "Failed",
};

export const EVIDENCE_LABELS: Record<Evidence, string> = {
  transcript: "seen in its transcript",
  composer: "taken by its composer",
  fetched: "fetched by the agent",
  reply: "proved by its reply",
  person: "confirmed by you",
  board: "shown to you",
};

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

/** The last send, and any earlier one that is unsettled, has failed, or awaits an answer. */
export function current(receipts: readonly SentView[]): SentView[] {
  const last = receipts.at(-1)?.message;
  return receipts.filter((receipt, index) => {
    const { kind, state, body, to } = receipt.message;
    const isRepeated = receipts.slice(index + 1).some(({ message }) => message.to === to);
    const isOfLastSend = body === last?.body && !isRepeated;
    const awaitsAnswer = kind === "request" && state === "delivered";
    return isOfLastSend || !isSettled(receipt) || state === "failed" || awaitsAnswer;
  });
}

export function announcement({ to, state, reason, reply }: MessageView): string {
  return [`${to}: ${STATE_LABELS[state]}.`, (reply?.reason ?? reason)?.text]
    .filter(Boolean)
    .join(" ");
}

function isOnItsWay({ state }: MessageView): boolean {
  return state === "queued" || state === "delivering" || state === "unconfirmed";
}
