// The machines that projects are on. A null host is the hub's own.

import type { LauncherView, ProjectView, Workspace } from "./generated";
import { useWorkspace } from "./store";

type Machine = Pick<Workspace, "agents" | "launchers">;

const UNKNOWN: Machine = { agents: [], launchers: [] };

/** What can be started there. */
export function machineOf(workspace: Workspace, host: string | null): Machine {
  return host === null ? workspace : (workspace.hosts.find(({ name }) => name === host) ?? UNKNOWN);
}

export function useLaunchers(project: ProjectView | undefined): LauncherView[] {
  return useWorkspace((workspace) => machineOf(workspace, project?.host ?? null).launchers);
}

/** A folder as the hub knows it. */
export function withHost(path: string, host: string | null): string {
  return host === null ? path : `${host}:${path}`;
}

/** A folder or a project's name, as it is known on its own machine. */
export function withoutHost(name: string, host: string | null): string {
  return name.slice(withHost("", host).length);
}
