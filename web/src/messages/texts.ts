// A message's whole text, and the person's edits of it.

import { tabStore } from "../design/tabStore";
import { call } from "../hub/client";
import type { MessageId, MessageView } from "../hub/generated";

export interface Edit {
  original: string;
  text: string;
}

/** Outside the cards, so that an edit outlasts a change of filter or view, and a reload. */
const useEdits = tabStore<Partial<Record<MessageId, Edit>>>("edits", {});

export function useEdit(id: MessageId): Edit | undefined {
  return useEdits((edits) => edits[id]);
}

export function setEdit(id: MessageId, edit: Edit | undefined): void {
  useEdits.setState({ [id]: edit });
}

/** The hub holds it from now on, so that nothing sends the original meanwhile. */
export async function startEdit({ id }: MessageView): Promise<void> {
  const text = (await call({ person: { set_editing: { id, editing: true } } })).body ?? "";
  setEdit(id, { original: text, text });
}

export async function discardEdit({ id }: MessageView): Promise<void> {
  await call({ person: { set_editing: { id, editing: false } } });
  setEdit(id, undefined);
}

/** It stays unread, or else it would leave Needs you while the person is reading it. */
export async function whole(message: MessageView): Promise<MessageView> {
  return message.is_cut ? call({ anyone: { status: { id: message.id } } }) : message;
}
