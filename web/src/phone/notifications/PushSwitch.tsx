import { useEffect, useState } from "react";
import { Prose } from "../../design/Prose";
import { Switch } from "../../design/Switch";
import { useIsOnline } from "../../hub/store";
import { pushState, subscribe, unsubscribe, whyNot, type PushState } from "./push";

const PROMISE = "When something new needs you. They hold a count, and no text or name.";

export function PushSwitch() {
  const isOnline = useIsOnline();
  const [state, setState] = useState<PushState>();
  const [problem, setProblem] = useState<string>();
  const [isPending, setPending] = useState(false);
  const usable = state?.obstacle === undefined ? state : undefined;

  // The page is online anew after each visit to the browser's settings.
  useEffect(() => {
    if (isOnline) void pushState().then(setState);
  }, [isOnline]);

  async function turn(isOn: boolean) {
    if (!usable) return;
    setPending(true);
    setProblem(undefined);
    await (isOn ? subscribe(usable.manager, usable.key) : unsubscribe(usable.manager)).catch(
      (error: unknown) => setProblem(whyNot(error)),
    );
    setState(await pushState());
    setPending(false);
  }

  return (
    <Switch
      isSelected={usable?.isOn ?? false}
      isDisabled={!usable || !isOnline || isPending}
      description={
        <span role="status">
          <Prose>{problem ?? state?.obstacle ?? usable?.problem ?? PROMISE}</Prose>
        </span>
      }
      onChange={(isOn) => void turn(isOn)}
    >
      Notifications
    </Switch>
  );
}
