import { Badge, type Tone } from "../design/Badge";
import type { MessageView, StateName } from "../hub/generated";
import { promisesAnswer } from "../hub/messages";
import { STATE_LABELS } from "./labels";

const TONES: Record<StateName, Tone> = {
  queued: "neutral",
  delivering: "accent",
  delivered: "success",
  answered: "success",
  unconfirmed: "warning",
  cancelled: "neutral",
  failed: "danger",
};

export function StateBadge({ message }: { message: MessageView }) {
  if (promisesAnswer(message)) return <Badge tone="accent">Awaiting reply</Badge>;
  return <Badge tone={TONES[message.state]}>{STATE_LABELS[message.state]}</Badge>;
}
