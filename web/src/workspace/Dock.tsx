// Agent Input's place under the panes, and the button that opens it.

import { AtSign } from "lucide-react";
import { useRef } from "react";
import { Button } from "react-aria-components";
import { Kbd } from "../design/Kbd";
import { keysOf } from "../design/shortcuts";
import type { TerminalView } from "../hub/generated";
import { AgentInput, type AgentInputHandle } from "../input/AgentInput";
import styles from "./Dock.module.css";
import { useFocusRequest } from "./useFocusRequest";
import { closeInput, openInput, useView } from "./view";

export function Dock({ terminal }: { terminal: TerminalView | undefined }) {
  const isOpen = useView((view) => view.isInputOpen) && terminal !== undefined;
  const input = useRef<AgentInputHandle>(null);
  useFocusRequest("input", isOpen, () => input.current?.focus());

  return (
    <div className={styles.dock} data-dock>
      {terminal && (
        <AgentInput ref={input} terminal={terminal} open={isOpen} onClose={closeInput} />
      )}
      {!isOpen && (
        <div className={styles.opener}>
          <AtSign size={14} />
          <Button isDisabled={!terminal} onPress={openInput}>
            Agent Input
          </Button>
          <span>
            {terminal && terminal.state !== "closed" && (
              <>
                Write to <bdi>{terminal.name}</bdi>, or mention another agent
              </>
            )}
          </span>
          <Kbd>{keysOf("agentInput")}</Kbd>
        </div>
      )}
    </div>
  );
}
