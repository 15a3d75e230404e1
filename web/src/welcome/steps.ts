// A newcomer's way to two linked agents. Each step is read off the workspace.

import { useEffect } from "react";
import type { Workspace } from "../hub/generated";
import { useWorkspace } from "../hub/store";
import { addressOf, isOpenAgent } from "../hub/terminals";
import { useView } from "../workspace/view";

export const STEPS = ["project", "first_agent", "second_agent", "mention"] as const;
export type Step = (typeof STEPS)[number];

/** Undefined once the guide is finished or dismissed. */
export function useStep(): Step | undefined {
  const isOpen = useView((view) => view.isGuideOpen);
  const isDone = useWorkspace(isLinked);
  const step = useWorkspace(nextStep);
  // It stays away when those agents close.
  useEffect(() => {
    if (isDone) dismissGuide();
  }, [isDone]);
  return isOpen && !isDone ? step : undefined;
}

export function dismissGuide(): void {
  useView.setState({ isGuideOpen: false });
}

export function isLinked(workspace: Workspace): boolean {
  const hasMentioned = workspace.receipts.some(({ terminal, message }) =>
    workspace.terminals.some((other) => other.id !== terminal && addressOf(other) === message.to),
  );
  return hasMentioned && nextStep(workspace) === "mention";
}

function nextStep({ projects, terminals }: Workspace): Step {
  if (projects.length === 0) return "project";
  const agents = terminals.filter(isOpenAgent).length;
  return agents === 0 ? "first_agent" : agents === 1 ? "second_agent" : "mention";
}
