// An answer of the hub's that stays fresh while it is on show.

import { useEffect, useState } from "react";
import { isRefusal } from "./client";
import { useHub } from "./store";

/** However busy the agents are, the hub is asked no more often than this. */
const PAUSE_MS = 250;

export interface LiveAnswer<View> {
  /** The latest that arrived, perhaps to an earlier question. */
  view?: View;
  /** Why the latest try failed. */
  error?: Error;
  /** This question has had no answer yet. */
  isLoading: boolean;
}

/** A new `ask` is a new question, so it must be memoised. A new `occasion` only asks it again. */
export function useLiveAnswer<View>(
  ask: () => Promise<View>,
  occasion?: unknown,
): LiveAnswer<View> {
  const [latest, setLatest] = useState<{ to?: typeof ask; view?: View; error?: Error }>({});

  useEffect(() => {
    let state: "idle" | "asking" | "outdated" | "ended" = "idle";

    function refresh() {
      if (state === "asking") state = "outdated";
      if (state !== "idle") return;
      state = "asking";
      void ask().then(
        (view) => show(() => ({ to: ask, view })),
        (thrown: unknown) => {
          const error = thrown instanceof Error ? thrown : new Error(String(thrown));
          // Nothing else may come to ask again. Offline, the connection's return will.
          const isWorthRetrying =
            isRefusal(error, "hub_unreachable") && useHub.getState().connection === "online";
          if (isWorthRetrying && state === "asking") state = "outdated";
          show(({ to, view }) => ({ to: ask, view: to === ask ? view : undefined, error }));
        },
      );
    }

    function show(update: (before: typeof latest) => typeof latest) {
      if (state === "ended") return;
      setLatest(update);
      setTimeout(() => {
        if (state === "ended") return;
        const isOutdated = state === "outdated";
        state = "idle";
        if (isOutdated) refresh();
      }, PAUSE_MS);
    }

    refresh();
    const unsubscribe = useHub.subscribe((now, before) => {
      const hasNews = now.workspace.revision !== before.workspace.revision;
      if (now.connection === "online" && (hasNews || before.connection !== "online")) refresh();
    });
    return () => {
      state = "ended";
      unsubscribe();
    };
  }, [ask, occasion]);

  const isLoading = latest.to !== ask;
  return { view: latest.view, error: isLoading ? undefined : latest.error, isLoading };
}
