/** Searches the screen and the history, from the newest line up. */

import type { ISearchResultChangeEvent } from "@xterm/addon-search";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";

import { IconButton } from "../design/IconButton";
import { matchColours } from "./look";
import type { Session } from "./session";
import styles from "./TerminalView.module.css";

interface Props {
  session: Session;
  /** Each new request selects the text again. */
  requests: number;
  onClose: () => void;
}

export function FindBar({ session: { search }, requests, onClose }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [results, setResults] = useState<ISearchResultChangeEvent>();

  useEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [requests]);

  useEffect(() => {
    const listener = search.onDidChangeResults(setResults);
    return () => {
      listener.dispose();
      search.clearDecorations();
    };
  }, [search]);

  const up = (wanted = text) => search.findPrevious(wanted, { decorations: matchColours() });
  const down = () => search.findNext(text, { decorations: matchColours() });

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") onClose();
    else if (event.shiftKey) down();
    else up();
  }

  return (
    <div className={styles.find} role="search" aria-label="Terminal">
      <input
        ref={input}
        aria-label="Find in terminal"
        placeholder="Find"
        spellCheck={false}
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          up(target.value);
        }}
        onKeyDown={onKeyDown}
      />
      <output>{text && results && describe(results)}</output>
      <IconButton
        data-repeats
        label="Earlier match"
        keys="Enter"
        icon={ChevronUp}
        onPress={() => up()}
      />
      <IconButton
        data-repeats
        label="Later match"
        keys="Shift+Enter"
        icon={ChevronDown}
        onPress={down}
      />
      <IconButton label="Close find" keys="Esc" icon={X} onPress={onClose} />
    </div>
  );
}

/** The addon stops counting at its limit, and then may not know which match is selected. */
function describe({ resultIndex, resultCount }: ISearchResultChangeEvent): string {
  if (resultCount === 0) return "No results";
  return resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`;
}
