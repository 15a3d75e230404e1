/** Keeps a session in the frame that it is given. A new generation needs a new frame. */

import { useCallback, useEffect, useRef, useState } from "react";

import { useTheme } from "../design/theme";
import type { TerminalView } from "../hub/generated";
import { Session, type Status } from "./session";

export function useSession({ id, state }: TerminalView) {
  const [session, setSession] = useState<Session>();
  const [status, setStatus] = useState<Status>({ link: "connecting" });
  const [wasLive, setWasLive] = useState(false);
  /** For a parent that gives focus before this has rendered again. */
  const current = useRef<Session>(undefined);
  /** The terminal that had the focus when its frame went. A restart must not drop it. */
  const focused = useRef<string>(undefined);
  const theme = useTheme();

  const mount = useCallback(
    (frame: HTMLDivElement) => {
      const started: Session = new Session(id, frame, {
        changed: (change) => {
          setStatus((before) => ({ ...before, ...change }));
          if (change.link === "live") setWasLive(true);
        },
        leave: () => leave(frame, started.xterm.textarea),
      });
      current.current = started;
      setSession(started);
      setStatus({ link: "connecting" });
      setWasLive(false);
      if (focused.current === id) started.xterm.focus();
      return () => {
        focused.current = frame.contains(document.activeElement) ? id : undefined;
        started.dispose();
      };
    },
    [id],
  );

  useEffect(() => current.current?.retheme(), [theme]);

  // A live link still has the last output to bring, and ends by itself.
  const isOver = state === "closed" && status.link !== "live";
  useEffect(() => {
    if (isOver) current.current?.end();
  }, [isOver, session]);

  const focus = useCallback(() => current.current?.xterm.focus(), []);
  return { mount, session, status, wasLive, focus };
}

/** Focus goes to the frame, from which Tab moves on in either direction and Enter goes back in. */
function leave(frame: HTMLElement, input: HTMLElement | undefined): void {
  input?.setAttribute("tabindex", "-1");
  frame.focus();
  frame.addEventListener("blur", () => input?.setAttribute("tabindex", "0"), { once: true });
}
