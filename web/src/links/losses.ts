// The question before a change to a link cancels the messages that wait on it.

import { ask } from "../design/ask";
import { counted } from "../design/counted";
import type { Command, LinkView } from "../hub/generated";
import { useHub } from "../hub/store";

interface Change {
  label: string;
  concerns: (link: LinkView) => boolean;
  loss: string;
}

/** True at once for a command that loses nothing. */
export async function acceptsLosses(command: Command): Promise<boolean> {
  const change = changeIn(command);
  const { links } = useHub.getState().workspace;
  const row = change && links.find(({ link, waiting }) => waiting > 0 && change.concerns(link));
  if (!change || !row) return true;
  const { link, waiting } = row;
  return ask({ title: `${change.label}?`, submitLabel: change.label, isDestructive: true }, [
    `The link from ${link.from} to ${link.to} holds ${counted(waiting, "message")}. ${change.loss}`,
  ]);
}

function changeIn(command: Command): Change | undefined {
  const verb = "person" in command ? command.person : undefined;
  if (typeof verb !== "object") return undefined;
  const between = (ends: { from: string; to: string }) => (link: LinkView) =>
    link.from_id === ends.from && link.to_id === ends.to;
  const loss = "What it holds is cancelled.";
  if ("disconnect" in verb) return { label: "Unlink", concerns: between(verb.disconnect), loss };
  if ("clear" in verb)
    return { label: "Clear", concerns: ({ id }) => id === verb.clear.target, loss };
  if ("permit" in verb && !verb.permit.granted && !verb.permit.permission.startsWith("read")) {
    const loss = "What needs this permission is cancelled.";
    return { label: "Withhold", concerns: between(verb.permit), loss };
  }
  return undefined;
}
