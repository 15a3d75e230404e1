import type { MessageView } from "./generated";

export function awaitsReply({ open, state }: MessageView): boolean {
  return open && state === "delivered";
}

/** A request that is open, and whose answer nothing keeps from its asker. */
export function promisesAnswer(message: MessageView): boolean {
  const obstacles = ["asker_gone", "receiver_gone", "no_way_back"];
  return awaitsReply(message) && !obstacles.includes(message.reason?.code ?? "");
}

/** Tieline's own notices travel as the person's. */
export function senderOf({ from, is_notice }: MessageView): string {
  return is_notice ? "Tieline" : from;
}
