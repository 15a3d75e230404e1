// A message's whole text, and the person's edits of it.

import { create } from "zustand";
import { call } from "../hub/client";
import type { MessageId, MessageView } from "../hub/generated";

export interface Edit {
  original: string;
  text: string;
}

/** Outside the cards, so that an edit outlasts a change of filter or view. */
const useEdits = create<Partial<Record<MessageId, Edit>>>(() => ({}));

export function useEdit(id: MessageId): Edit | undefined {
  return useEdits((edits) => edits[id]);
}

export function setEdit(id: MessageId, edit: Edit | undefined): void {
  useEdits.setState({ [id]: edit });
}

export async function startEdit(message: MessageView): Promise<void> {
  const text = await wholeText(message);
  setEdit(message.id, { original: text, text });
}

/** It stays unread, or else it would leave Needs you while the person is reading it. */
export async function wholeText(message: MessageView): Promise<string> {
  const whole = message.is_cut ? await call({ anyone: { status: { id: message.id } } }) : message;
  return whole.body ?? "";
}
