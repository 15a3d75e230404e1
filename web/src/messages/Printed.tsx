import { Badge } from "../design/Badge";
import type { MessageView } from "../hub/generated";

/** Marks a reply that its agent never sent, since it may not have been meant as the answer. */
export function Printed({ message }: { message: MessageView | null }) {
  if (!message?.printed) return null;
  return (
    <span title="The agent sent no answer. This is the final message of its turn.">
      <Badge>Printed</Badge>{" "}
    </span>
  );
}
