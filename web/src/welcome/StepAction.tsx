import { Button } from "../design/Button";
import { useLaunchers } from "../hub/hosts";
import { useWorkspace } from "../hub/store";
import { isOpenAgent } from "../hub/terminals";
import { launchActions } from "../workspace/actions";
import { addPane, showTerminal } from "../workspace/navigation";
import type { Scene } from "../workspace/scene";
import { openDialog, openInput } from "../workspace/view";
import type { Step } from "./steps";

export function StepAction({
  step,
  scene,
  size,
}: {
  step: Step;
  scene: Scene | undefined;
  size?: "small";
}) {
  const terminals = useWorkspace((workspace) => workspace.terminals);
  const launchers = useLaunchers(scene?.project);
  if (!scene) {
    return (
      <Button variant="primary" autoFocus onPress={() => openDialog({ kind: "add_project" })}>
        Choose a folder
      </Button>
    );
  }

  if (step === "mention") {
    const write = () => {
      const asker = [scene.focused, ...terminals].find(
        (terminal) => terminal && isOpenAgent(terminal),
      );
      if (asker && asker !== scene.focused) showTerminal(asker);
      openInput();
    };
    return (
      <Button variant="primary" size={size} onPress={write}>
        Write a mention
      </Button>
    );
  }

  const agents = launchers.filter(({ launcher }) => launcher.kind !== "shell");
  if (agents.length === 0) {
    return (
      <span>
        No agent was found. Install one, such as Claude Code or Codex, and run <code>tieline</code>{" "}
        again.
      </span>
    );
  }
  return launchActions(scene.project.folder, agents).map(({ id, label, icon, run }) => {
    const startBeside = () => {
      if (scene.terminals.length === 1 && scene.focused) addPane(scene);
      run();
    };
    return (
      <Button key={id} size={size} aria-label={`Start ${label}`} onPress={startBeside}>
        {icon}
        {label}
      </Button>
    );
  });
}
