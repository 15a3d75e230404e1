// The message's route, and the buttons that change it.

import { Button } from "../design/Button";
import { Kbd } from "../design/Kbd";
import type { TerminalView } from "../hub/generated";
import { addressOf } from "../hub/terminals";
import styles from "./AgentInput.module.css";
import { askInstead, setWorktrees, toggleReplyChip } from "./editor/mentioning";
import type { Route } from "./message";
import { useOffers } from "./offers";
import type { Prompt } from "./prompt";
import { RouteSentences } from "./RouteSentences";

interface Props {
  id: string;
  self: TerminalView;
  route: Route;
  prompt: Prompt;
}

export function RouteLine({ id, self, route, prompt }: Props) {
  const { kind, receivers, helpers } = route;
  const offers = useOffers(self);
  const hasWorktrees = helpers.every(({ worktree }) => worktree);
  // An open agent is no stand-in for one that is to work apart.
  const needless = offers.find(
    ({ agent, open }) =>
      open &&
      !receivers.some((receiver) => receiver.id === open.id) &&
      helpers.some((helper) => helper.agent === agent && !helper.worktree),
  );
  const open = needless?.open;

  return (
    <div className={styles.route}>
      <p id={id} aria-live="polite" aria-atomic>
        <RouteSentences route={route} self={self} />
        {open && (
          <>
            {" "}
            <bdi>{addressOf(open)}</bdi> is already open.
          </>
        )}
      </p>
      {kind === "own" && (
        <span className={styles.keys}>
          <Kbd>Shift+Enter</Kbd> for a new line
        </span>
      )}
      {open && (
        <Button
          variant="ghost"
          size="small"
          onPress={() => prompt.edit(askInstead(prompt.state, needless.agent, open, self))}
        >
          Ask it instead
        </Button>
      )}
      {helpers.length > 0 && (
        <Button
          variant="ghost"
          size="small"
          onPress={() => prompt.edit(setWorktrees(prompt.state, !hasWorktrees))}
        >
          {hasWorktrees ? "Use the project's folder" : "Use a worktree"}
        </Button>
      )}
      {receivers.length > 0 && (
        <Button
          variant="ghost"
          size="small"
          onPress={() => prompt.edit(toggleReplyChip(prompt.state, self))}
        >
          {kind === "request" ? "Make it a note" : "Get the answer here"}
        </Button>
      )}
    </div>
  );
}
