import { expect, test } from "vitest";
import type { MessageView, SentView } from "../../hub/generated";
import { current, isSettled } from "./progress";

function sent(id: string, rest: Partial<MessageView> = {}): SentView {
  const plain = {
    from_id: null,
    to_id: "bob",
    open: false,
    is_notice: false,
    printed: false,
    artifact: null,
    round: null,
  };
  const absent = { reason: null, evidence: null, original_body: null, reply_to: null, reply: null };
  const message = {
    id,
    kind: "note",
    from: "person",
    to: "api/bob",
    state: "delivered",
    body: id,
    sent_at: "",
  } as const;
  return { terminal: "ann", actions: [], message: { ...plain, ...absent, ...message, ...rest } };
}

test("an answer that is still on its way keeps the receipt unsettled", () => {
  const answered = (reply: Partial<MessageView>) =>
    sent("a", { state: "answered", reply: sent("b", reply).message });
  expect(isSettled(answered({ state: "queued" }))).toBe(false);
  expect(isSettled(answered({ state: "delivered", evidence: "transcript" }))).toBe(true);
  expect(isSettled(answered({ state: "answered", evidence: "reply" }))).toBe(true);
});

test("the last send to each of its receivers is shown, with whatever is still open or has failed", () => {
  const receipts = [
    sent("old"),
    sent("waiting", { state: "queued" }),
    sent("lost", { state: "failed" }),
    sent("asked", { kind: "request", open: true }),
    sent("from a shell", { state: "answered", reply: sent("r", { evidence: "board" }).message }),
    sent("same words before", { body: "go" }),
    sent("to bob", { body: "go" }),
    sent("to cat", { body: "go", to: "shop/cat" }),
  ];
  expect(current(receipts).map(({ message }) => message.id)).toEqual([
    "waiting",
    "lost",
    "asked",
    "from a shell",
    "to bob",
    "to cat",
  ]);
});
