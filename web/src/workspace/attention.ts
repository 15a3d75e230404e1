// Tells the hub what the person has seen, and the person what they have not.

import { useEffect, useSyncExternalStore } from "react";
import { needsYou } from "../design/StateDot";
import { call } from "../hub/client";
import type { TerminalView } from "../hub/generated";
import { useConnection, useWorkspace } from "../hub/store";
import { isOpen } from "../hub/terminals";
import type { Scene } from "./scene";

/** For a terminal on show. Each new report of it counts, as it may be unread again by the next. */
export function useSeen(terminal: TerminalView): void {
  const isVisible = useSyncExternalStore(onVisibilityChange, () => !document.hidden);
  useEffect(() => {
    // A failure leaves it unread, and the next report tries again.
    if (isVisible && terminal.unread)
      call({ person: { seen: { id: terminal.id } } }).catch(() => undefined);
  }, [isVisible, terminal]);
}

export function useTabTitle(scene: Scene | undefined): void {
  const waiting = useWorkspace(({ terminals }) => terminals.filter(needsYou).length);
  const hasUnread = useWorkspace(({ terminals }) =>
    terminals.some((it) => it.unread && isOpen(it)),
  );
  const connection = useConnection();
  const trouble = { connecting: "", online: "", offline: "Offline", signed_out: "Signed out" }[
    connection
  ];
  const mark = waiting > 0 ? `(${waiting}) ` : hasUnread ? "• " : "";
  const place = [scene?.focused?.name, scene?.project.name, "Tieline"].filter(Boolean).join(" · ");
  const title = trouble ? `${trouble} · Tieline` : mark + place;
  useEffect(() => {
    document.title = title;
  }, [title]);
}

function onVisibilityChange(notify: () => void) {
  document.addEventListener("visibilitychange", notify);
  return () => document.removeEventListener("visibilitychange", notify);
}
