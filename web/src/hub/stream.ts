// A channel without a WebSocket: server-sent events down, and one POST at a time up.

import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Channel, Data, Listener } from "./channel";
import { post, send } from "./client";
import type { Frame } from "./generated";

export function openStream(path: string, { opened, received, lost }: Listener): Channel {
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const waiting: Frame[] = [];
  let id = "";
  let isPosting = false;

  function lose() {
    if (signal.aborted) return;
    lifetime.abort();
    lost();
  }

  async function listen() {
    const { body } = await send(path, { headers: { Accept: "text/event-stream" }, signal });
    const events = body
      ?.pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream());
    const reader = events?.getReader();
    for (let event; (event = (await reader?.read())?.value) && !signal.aborted;)
      take(JSON.parse(event.data) as Frame);
  }

  function take(frame: Frame) {
    if ("opened" in frame) {
      id = frame.opened;
      opened?.();
    } else if ("text" in frame) received(frame.text);
    else if ("binary" in frame)
      received(Uint8Array.from(atob(frame.binary), (it) => it.charCodeAt(0)));
    else if ("ping" in frame) push({ pong: frame.ping });
  }

  function push(frame: Frame) {
    waiting.push(frame);
    if (!isPosting) flush().catch(lose);
  }

  async function flush() {
    isPosting = true;
    while (waiting.length > 0 && !signal.aborted)
      await post(`/api/channels/${id}`, waiting.splice(0));
    isPosting = false;
  }

  listen().then(lose, lose);
  return {
    send: (data: Data) =>
      push(
        typeof data === "string" ? { text: data } : { binary: btoa(String.fromCharCode(...data)) },
      ),
    close: () => lifetime.abort(),
  };
}
