// The new agents that a terminal's Agent Input can start: the person's roles, then the installed kinds.

import type { TerminalView, Workspace } from "../hub/generated";
import { machineOf } from "../hub/hosts";
import { useWorkspace } from "../hub/store";
import { rolesIn } from "../settings/values";

export interface Offer {
  /** A role or a kind. */
  agent: string;
  kind: string;
  /** The agent's name, and a role's model. */
  detail: string;
  /** An idle agent of that kind in the same project, which could be asked instead. */
  open: TerminalView | undefined;
}

export function useOffers(self: TerminalView): Offer[] {
  const agents = useWorkspace((workspace) => machineOf(workspace, self.host).agents);
  const settings = useWorkspace((workspace) => workspace.settings);
  const terminals = useWorkspace((workspace) => workspace.terminals);
  return offersFor(self, { agents, settings, terminals });
}

function offersFor(
  self: TerminalView,
  { agents, settings, terminals }: Pick<Workspace, "agents" | "settings" | "terminals">,
): Offer[] {
  const installed = agents.filter((agent) => agent.installed);
  const idle = terminals.filter(
    (it) => it.state === "idle" && it.id !== self.id && it.project_folder === self.project_folder,
  );
  const roles = rolesIn(settings).flatMap(({ name, agent: kind, model }) => {
    const agent = installed.find((it) => it.kind === kind);
    if (!agent) return [];
    return {
      agent: name,
      kind,
      detail: `Role: ${model ? `${agent.name}, ${model}` : agent.name}`,
    };
  });
  const kinds = installed
    .filter(({ kind }) => !roles.some((role) => role.agent === kind))
    .map(({ kind, name }) => ({ agent: kind, kind, detail: name === kind ? "" : name }));
  return [...roles, ...kinds].map((offer) => ({
    ...offer,
    open: idle.find(({ agent }) => agent === offer.kind),
  }));
}
