// One setting while the person changes it.

import { useState } from "react";
import { explain } from "../../hub/client";
import { useHub, useWorkspace } from "../../hub/store";
import { set, textOf } from "../values";

interface Edit {
  /** Shown in place of the hub's value. */
  text?: string;
  error?: string;
  /** The hub has taken it, and says so with a revision after this one. */
  takenAfter?: number;
}

export function useSettingText(key: string) {
  const saved = useWorkspace(({ settings }) => textOf(settings, key));
  const [edit, setEdit] = useState<Edit>({});
  const isOver = useWorkspace(({ revision }) => revision > (edit.takenAfter ?? Infinity));
  const shown = isOver ? saved : (edit.text ?? saved);

  function save(text: string, ifRefused?: string) {
    const sent = { text };
    const { revision } = useHub.getState().workspace;
    const end = (outcome: Edit) => setEdit((latest) => (latest === sent ? outcome : latest));
    setEdit(sent);
    set(key, text).then(
      () => end({ text, takenAfter: revision }),
      (error: unknown) => end({ text: ifRefused, error: explain(error) }),
    );
  }

  return {
    text: shown,
    error: edit.error,
    type: (text: string) => setEdit({ text }),
    revert: () => setEdit({}),
    /** For what was typed, which stays to be mended if it is refused. */
    commit: (text = shown) => (text.trim() === saved ? setEdit({}) : save(text.trim(), text)),
    /** For a switch or a choice, which springs back if it is refused. */
    choose: (text: string) => save(text),
  };
}
