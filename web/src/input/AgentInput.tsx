// Agent Input: the focused terminal's receipts and, while open, its prompt editor.

import { useEffect, useImperativeHandle, type Ref } from "react";
import type { TerminalView } from "../hub/generated";
import styles from "./AgentInput.module.css";
import { Composer } from "./Composer";
import { promptFor } from "./prompt";
import { Receipts } from "./receipts/Receipts";

export interface AgentInputHandle {
  focus: () => void;
}

interface Props {
  terminal: TerminalView;
  open: boolean;
  onClose: () => void;
  ref?: Ref<AgentInputHandle>;
}

export function AgentInput({ terminal, open, onClose, ref }: Props) {
  const prompt = promptFor(terminal.id);

  useImperativeHandle(ref, () => ({ focus: prompt.focus.bind(prompt) }), [prompt]);

  useEffect(() => {
    // Without the hub the editor works on what it has, and the page already shows that it is offline.
    const load = () => void prompt.load().catch(() => undefined);
    load();
    // The draft may have changed in another window.
    window.addEventListener("focus", load);
    return () => window.removeEventListener("focus", load);
  }, [prompt, open]);

  return (
    <section key={terminal.id} className={styles.input} aria-label="Agent Input">
      <Receipts terminal={terminal} isCompact={!open} onFocusLost={prompt.focus.bind(prompt)} />
      {open && <Composer terminal={terminal} prompt={prompt} onClose={onClose} />}
    </section>
  );
}
