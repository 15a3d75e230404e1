// One setting while the person changes it.

import { useEffect, useEffectEvent, useState } from "react";
import { toastError } from "../../design/toast";
import { explain } from "../../hub/client";
import { useHub, useWorkspace } from "../../hub/store";
import { set, textOf } from "../values";

interface Edit {
  /** Shown in place of the hub's value. */
  text?: string;
  /** It has been typed, and not sent yet. */
  isTyped?: boolean;
  error?: string;
  /** The hub has taken it, and says so with a revision after this one. */
  takenAfter?: number;
}

export function useSettingText(key: string) {
  const saved = useWorkspace(({ settings }) => textOf(settings, key));
  const [edit, setEdit] = useState<Edit>({});
  const isOver = useWorkspace(({ revision }) => revision > (edit.takenAfter ?? Infinity));
  const shown = isOver ? saved : (edit.text ?? saved);

  // A field that goes, as on Back, is given no blur.
  const saveTyped = useEffectEvent(() => {
    if (edit.isTyped && shown.trim() !== saved) set(key, shown.trim()).catch(toastError);
  });
  useEffect(() => () => saveTyped(), []);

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
    type: (text: string) => setEdit({ text, isTyped: true }),
    revert: () => setEdit({}),
    /** For what was typed, which stays to be mended if it is refused. */
    commit: (text = shown) => (text.trim() === saved ? setEdit({}) : save(text.trim(), text)),
    /** For a switch or a choice, which springs back if it is refused. */
    choose: (text: string) => save(text),
  };
}
