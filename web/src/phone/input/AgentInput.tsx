// Agent Input in an ordinary text field. Only the button sends, and only a pick changes the text,
// so input methods and dictation work as they do anywhere.

import { ArrowUp } from "lucide-react";
import { useId, useRef, useState, type ChangeEvent, type KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import { Button } from "../../design/Button";
import { isForInputMethod } from "../../design/composing";
import { IconButton } from "../../design/IconButton";
import type { TerminalView } from "../../hub/generated";
import { useIsOnline, useWorkspace } from "../../hub/store";
import { addressOf } from "../../hub/terminals";
import { routeOf, textOf } from "../../input/message";
import { Picker, type Cursor, type PickerHandle } from "../../input/picker/Picker";
import { ProblemLine } from "../../input/ProblemLine";
import { Receipts } from "../../input/receipts/Receipts";
import { RouteSentences } from "../../input/RouteSentences";
import type { Chip } from "../../input/source";
import styles from "./AgentInput.module.css";
import { send, useDraft, write } from "./drafts";
import { queryAt, sourceOf, withPick, type Query } from "./writing";

export function AgentInput({ terminal }: { terminal: TerminalView }) {
  const terminals = useWorkspace((workspace) => workspace.terminals);
  const isOnline = useIsOnline();
  const draft = useDraft(terminal.id);
  const [query, setQuery] = useState<Query | null>(null);
  const [cursor, setCursor] = useState<Cursor | null>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<PickerHandle>(null);
  const isComposing = useRef(false);
  const routeId = useId();
  const { writing, isSending = false, problem } = draft;
  const source = sourceOf(writing, terminal);
  const route = routeOf(source, terminal, terminals);

  function change({ target: { value, selectionEnd } }: ChangeEvent<HTMLTextAreaElement>) {
    write(terminal.id, { ...writing, text: value });
    setQuery(queryAt(value, selectionEnd));
  }

  /** An input method would put its unfinished word back into a text that changed under it. */
  function endComposition() {
    if (!isComposing.current) return;
    field.current?.blur();
    field.current?.focus();
  }

  function pick(at: Query, chip: Chip) {
    endComposition();
    const picked = withPick(writing, at, chip);
    flushSync(() => {
      write(terminal.id, picked.writing);
      setQuery(null);
    });
    field.current?.setSelectionRange(picked.caret, picked.caret);
  }

  function offerKey(event: KeyboardEvent) {
    if (!isForInputMethod(event.nativeEvent) && picker.current?.takeKey(event))
      event.preventDefault();
  }

  function submit() {
    field.current?.blur();
    void send(terminal, draft);
  }

  return (
    <section className={styles.input} aria-label="Agent Input">
      <Receipts terminal={terminal} isCompact />
      {problem && <ProblemLine problem={problem} />}
      <div className={styles.route} hidden={writing.text === ""}>
        <p id={routeId} aria-live="polite" aria-atomic>
          <RouteSentences route={route} self={terminal} />
        </p>
        {route.receivers.length > 0 && (
          <Button
            variant="ghost"
            size="small"
            preventFocusOnPress
            isDisabled={isSending}
            onPress={() => write(terminal.id, { ...writing, isNote: !writing.isNote })}
          >
            {writing.isNote ? "Get the answer here" : "Make it a note"}
          </Button>
        )}
      </div>
      <div className={styles.field}>
        {query && (
          <Picker
            key={query.from}
            ref={picker}
            self={terminal}
            query={query.text}
            onCursor={setCursor}
            onPick={(chip) => pick(query, chip)}
            onClose={() => setQuery(null)}
          />
        )}
        {/* A copy of the text gives the field its height. */}
        <div className={styles.growing} data-text={writing.text}>
          <textarea
            ref={field}
            rows={1}
            dir="auto"
            placeholder="Write a prompt. @ mentions."
            aria-label={`Prompt for ${addressOf(terminal)}`}
            aria-describedby={routeId}
            aria-autocomplete="list"
            aria-controls={cursor?.list}
            aria-activedescendant={cursor?.option}
            readOnly={isSending}
            value={writing.text}
            onChange={change}
            onKeyDown={offerKey}
            onClick={() => setQuery(null)}
            onBlur={() => setQuery(null)}
            onCompositionStart={() => (isComposing.current = true)}
            onCompositionEnd={() => (isComposing.current = false)}
          />
        </div>
        <IconButton
          label={isSending ? "Sending…" : "Send"}
          icon={ArrowUp}
          variant="primary"
          preventFocusOnPress
          isDisabled={!isOnline || isSending || textOf(source, terminal, terminals) === ""}
          onPress={submit}
        />
      </div>
    </section>
  );
}
