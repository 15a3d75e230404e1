// A two-way channel to the hub: a WebSocket or, on a device that cannot open one, a stream over plain HTTPS.

import { isDevice } from "./device";
import { openStream } from "./stream";
import { token } from "./token";

export type Data = string | Uint8Array<ArrayBuffer>;

export interface Listener {
  opened?: () => void;
  received: (data: Data) => void;
  /** Not after `close`. */
  lost: () => void;
}

export interface Channel {
  /** Only once it has opened. */
  send: (data: Data) => void;
  close: () => void;
}

/** A network that swallows the upgrade gives no error. */
const SOCKET_DEADLINE_MS = 5000;

/** A socket has failed where a stream then worked, so the next channel does not try one. */
let prefersStream = false;

export function openChannel(path: string, listener: Listener): Channel {
  if (!isDevice) return openSocket(path, listener);
  if (prefersStream) return openStream(path, { ...listener, lost: forgetStream });

  let hasOpened = false;
  const deadline = setTimeout(fallBack, SOCKET_DEADLINE_MS);
  let channel = openSocket(path, {
    ...listener,
    opened() {
      clearTimeout(deadline);
      hasOpened = true;
      listener.opened?.();
    },
    lost: () => (hasOpened ? listener.lost() : fallBack()),
  });

  function fallBack() {
    clearTimeout(deadline);
    channel.close();
    channel = openStream(path, {
      ...listener,
      opened() {
        prefersStream = true;
        listener.opened?.();
      },
    });
  }

  function forgetStream() {
    prefersStream = false;
    listener.lost();
  }

  return {
    send: (data) => channel.send(data),
    close() {
      clearTimeout(deadline);
      channel.close();
    },
  };
}

function openSocket(path: string, { opened, received, lost }: Listener): Channel {
  const secret = token();
  const url = `${isDevice ? "wss" : "ws"}://${location.host}${path}`;
  const socket = new WebSocket(url, secret ? ["tieline", secret] : ["tieline"]);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => opened?.();
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) =>
    received(typeof data === "string" ? data : new Uint8Array(data));
  socket.onclose = lost;
  return {
    send: (data) => socket.send(data),
    close() {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
