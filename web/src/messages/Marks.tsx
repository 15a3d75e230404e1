import { Badge } from "../design/Badge";
import type { MessageView } from "../hub/generated";

/** Says where what arrived is not simply what was sent. */
export function Marks({ message }: { message: MessageView | null }) {
  return (
    <>
      {message?.printed && (
        <span title="The agent sent no answer. This is the final message of its turn.">
          <Badge>Printed</Badge>{" "}
        </span>
      )}
      {message?.only_start && (
        <span title="It is too long for one turn. The agent got its start, and the command that prints the rest.">
          <Badge tone="warning">Cut to 16 KiB</Badge>{" "}
        </span>
      )}
    </>
  );
}
