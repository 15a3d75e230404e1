/** A live terminal that fills its parent. */

import {
  type DragEvent,
  type ClipboardEvent,
  type Ref,
  useEffect,
  useImperativeHandle,
  useState,
} from "react";

import { filesIn } from "../design/filesIn";
import { toastError } from "../design/toast";
import type { TerminalView as Terminal } from "../hub/generated";
import { pasteFiles, pasteText } from "./clipboard";
import { FindBar } from "./FindBar";
import { LEAVE_KEYS } from "./keys/keyboard";
import { LastScreen } from "./LastScreen";
import { Notice } from "./Notice";
import styles from "./TerminalView.module.css";
import { useSession } from "./useSession";

export interface TerminalHandle {
  focus: () => void;
  openSearch: () => void;
}

interface Props {
  terminal: Terminal;
  ref?: Ref<TerminalHandle>;
}

export function TerminalView({ terminal, ref }: Props) {
  const { mount, session, status, wasLive, focus } = useSession(terminal);
  /** How often the find bar was asked for since it was last closed. */
  const [searches, setSearches] = useState(0);
  useImperativeHandle(ref, () => ({ focus, openSearch: () => setSearches((count) => count + 1) }), [
    focus,
  ]);

  useEffect(() => {
    session?.xterm.textarea?.setAttribute("aria-label", `Terminal ${terminal.name}`);
    session?.xterm.textarea?.setAttribute("aria-description", `${LEAVE_KEYS} leaves the terminal.`);
  }, [session, terminal.name]);

  function receive(event: ClipboardEvent | DragEvent, data: DataTransfer) {
    event.preventDefault();
    event.stopPropagation();
    if (!session || status.link === "ended") return;
    focus();
    const files = filesIn(data);
    if (files.length > 0) pasteFiles(session.xterm, files, terminal.id).catch(toastError);
    else pasteText(session.xterm, data.getData("text/plain"));
  }

  function closeSearch() {
    setSearches(0);
    focus();
  }

  return (
    <div className={styles.terminal} data-terminal={terminal.name} data-link={status.link}>
      <div
        key={terminal.generation}
        ref={mount}
        className={styles.frame}
        data-foreign={status.foreignSize}
        role="group"
        aria-label={`Screen of ${terminal.name}`}
        tabIndex={-1}
        onKeyDown={(event) => {
          if (event.target !== event.currentTarget || event.key !== "Enter") return;
          event.preventDefault();
          focus();
        }}
        onMouseDown={(event) => {
          if (event.target !== event.currentTarget) return;
          event.preventDefault();
          focus();
        }}
        onPasteCapture={(event) => receive(event, event.clipboardData)}
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => receive(event, event.dataTransfer)}
      />
      {terminal.state === "closed" && !wasLive && <LastScreen terminal={terminal} />}
      {session && searches > 0 && (
        <FindBar session={session} requests={searches} onClose={closeSearch} />
      )}
      <Notice
        status={status}
        exitStatus={terminal.exit_status}
        onFit={() => {
          session?.claim();
          focus();
        }}
      />
    </div>
  );
}
