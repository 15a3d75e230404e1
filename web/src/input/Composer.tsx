// The editor with its picker, its buttons and the line that says where the message goes.

import { ArrowUp, Paperclip, X } from "lucide-react";
import { useCallback, useId, useLayoutEffect, useRef, type KeyboardEvent } from "react";
import { FileTrigger } from "react-aria-components";
import { useStore } from "zustand";
import { isForInputMethod } from "../design/composing";
import { IconButton } from "../design/IconButton";
import type { TerminalView } from "../hub/generated";
import { useWorkspace } from "../hub/store";
import { addressOf } from "../hub/terminals";
import styles from "./AgentInput.module.css";
import { setTerminals } from "./editor/chips";
import editorStyles from "./editor/editor.module.css";
import { closePicker, queryField } from "./editor/mentioning";
import { setCombobox, setDescription } from "./editor/semantics";
import { routeOf, textOf } from "./message";
import { Picker, type Cursor, type PickerHandle } from "./picker/Picker";
import { ProblemLine } from "./ProblemLine";
import { isBusy, type Prompt } from "./prompt";
import { RouteLine } from "./RouteLine";

interface Props {
  terminal: TerminalView;
  prompt: Prompt;
  onClose: () => void;
}

export function Composer({ terminal, prompt, onClose }: Props) {
  const terminals = useWorkspace((workspace) => workspace.terminals);
  const { state, problem } = useStore(prompt.store);
  const editor = useRef<HTMLDivElement>(null);
  const picker = useRef<PickerHandle>(null);
  const routeId = useId();
  const label = `Prompt for ${addressOf(terminal)}`;
  const source = state.doc.toString();
  const query = state.field(queryField);

  useLayoutEffect(() => {
    prompt.dispatch({ effects: setTerminals.of(terminals) });
  }, [prompt, terminals]);

  useLayoutEffect(() => {
    prompt.dispatch({
      effects: setDescription.of({
        "aria-label": label,
        "aria-describedby": routeId,
        tabindex: "0",
      }),
    });
  }, [prompt, label, routeId]);

  useLayoutEffect(() => (editor.current ? prompt.mount(editor.current) : undefined), [prompt]);

  const describeCursor = useCallback(
    (cursor: Cursor | null) =>
      prompt.dispatch({ effects: setCombobox.of(cursor ? combobox(cursor) : {}) }),
    [prompt],
  );
  const hidePicker = () => prompt.dispatch({ effects: closePicker.of(null) });

  function takeKeyBeforeEditor(event: KeyboardEvent) {
    if (isForInputMethod(event.nativeEvent)) {
      if (event.key === "Enter" || event.key === "Escape") event.stopPropagation();
      if (event.key === "Enter" && !event.nativeEvent.isComposing) event.preventDefault();
    } else if (picker.current?.takeKey(event)) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  return (
    <div
      className={styles.composer}
      onKeyDown={(event) => {
        if (event.key === "Escape") onClose();
      }}
    >
      <div className={styles.field}>
        {query && (
          <Picker
            key={query.from}
            ref={picker}
            self={terminal}
            query={query.text}
            onCursor={describeCursor}
            onPick={(chip) => prompt.pick(chip, terminal)}
            onClose={hidePicker}
          />
        )}
        <div
          ref={editor}
          className={editorStyles.editor}
          onKeyDownCapture={takeKeyBeforeEditor}
          onBlur={() => {
            // Removing the editor blurs it in the middle of an update.
            queueMicrotask(hidePicker);
          }}
        />
        <div className={styles.buttons}>
          <FileTrigger
            allowsMultiple
            onSelect={(files) => {
              void prompt.attach([...(files ?? [])]);
              prompt.focus();
            }}
          >
            <IconButton label="Attach files" icon={Paperclip} />
          </FileTrigger>
          <IconButton
            label="Send"
            icon={ArrowUp}
            variant="primary"
            keys="Enter"
            isDisabled={isBusy(state) || textOf(source, terminal, terminals) === ""}
            onPress={() => {
              void prompt.send();
              prompt.focus();
            }}
          />
          <IconButton label="Close Agent Input" icon={X} keys="Esc" onPress={onClose} />
        </div>
      </div>
      {problem && <ProblemLine problem={problem} />}
      <RouteLine
        id={routeId}
        self={terminal}
        route={routeOf(source, terminal, terminals)}
        prompt={prompt}
      />
    </div>
  );
}

function combobox({ list, option }: Cursor): Record<string, string> {
  return {
    role: "combobox",
    "aria-expanded": "true",
    "aria-controls": list,
    "aria-multiline": "false",
    "aria-autocomplete": "list",
    ...(option && { "aria-activedescendant": option }),
  };
}
