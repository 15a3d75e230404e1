/** Keeps a session in the frame for the terminal's current generation. */

import { type RefObject, useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";

import { useTheme } from "../design/theme";
import type { TerminalView } from "../hub/generated";
import { Session, type Status } from "./session";

export function useSession(
  { id, generation, state }: TerminalView,
  frame: RefObject<HTMLElement | null>,
) {
  const [session, setSession] = useState<Session>();
  const [status, setStatus] = useState<Status>({ link: "connecting" });
  /** For a parent that gives focus before this has rendered again. */
  const current = useRef<Session>(undefined);
  const hadFocus = useRef(false);
  const theme = useTheme();

  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    const started: Session = new Session(id, element, {
      changed: (change) => setStatus((before) => ({ ...before, ...change })),
      leave: () => leave(element, started.xterm.textarea),
    });
    current.current = started;
    setSession(started);
    setStatus({ link: "connecting" });
    // A restart must not drop the focus that the person had put here.
    if (hadFocus.current) started.xterm.focus();
    return () => {
      hadFocus.current = element.contains(document.activeElement);
      started.dispose();
    };
  }, [id, generation, frame]);

  useEffect(() => current.current?.retheme(), [theme]);

  // A live link still has the last output to bring, and ends by itself.
  const isOver = state === "closed" && status.link !== "live";
  useEffect(() => {
    if (isOver) current.current?.end();
  }, [isOver, session]);

  const focus = useCallback(() => current.current?.xterm.focus(), []);
  return { session, status, focus };
}

/** Focus goes to the frame, from which Tab moves on in either direction and Enter goes back in. */
function leave(frame: HTMLElement, input: HTMLElement | undefined): void {
  input?.setAttribute("tabindex", "-1");
  frame.focus();
  frame.addEventListener("blur", () => input?.setAttribute("tabindex", "0"), { once: true });
}
