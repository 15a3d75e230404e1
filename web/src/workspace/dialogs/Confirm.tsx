// The question before a change to a terminal that loses something.

import { FormDialog } from "../../design/Dialog";
import type { TerminalView } from "../../hub/generated";
import { useTerminal } from "../../hub/store";
import { isOpen } from "../../hub/terminals";
import { CHANGES } from "../lifecycle";
import { closeDialog, type Change } from "../view";

export function Confirm({ change, terminal: asked }: { change: Change; terminal: TerminalView }) {
  const terminal = useTerminal(asked.id) ?? asked;
  const { label, text } = wording(change, terminal);
  return (
    <FormDialog
      title={`${label} ${terminal.name}?`}
      submitLabel={label}
      isDestructive
      onSubmit={() => CHANGES[change](terminal)}
      onClose={closeDialog}
    >
      <p>{text}</p>
    </FormDialog>
  );
}

function wording(change: Change, terminal: TerminalView) {
  const stopped = terminal.agent === null ? "The command that it runs" : "The agent";
  const stops = `${stopped} is stopped. Whatever it is doing now is lost.`;
  switch (change) {
    case "restart":
      return {
        label: "Restart",
        text: `${stops} It starts again${terminal.resumable ? " in the same conversation" : ""}.`,
      };
    case "restart_fresh":
      return {
        label: "Restart",
        text: `${isOpen(terminal) ? stops : ""} It starts a new conversation, and knows nothing of the last one.`,
      };
    case "close":
      return { label: "Close", text: stops };
    case "remove":
      return {
        label: "Remove",
        text: "Tieline forgets this terminal and its links, and settles its open messages. It cannot be restarted.",
      };
  }
}
