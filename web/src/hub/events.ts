// Feeds the store from the hub's event socket, and gets the socket back whenever it is lost.

import { openChannel, type Data } from "./channel";
import { call, isRefusal } from "./client";
import type { Workspace } from "./generated";
import { patched } from "./patch";
import { useHub } from "./store";
import { token } from "./token";

/** The hub speaks at least every 10 s. After two missed heartbeats the socket is half dead. */
const SILENCE_MS = 25_000;
/** A try costs next to nothing, and the person is waiting, so there is no backing off. */
const RETRY_MS = 1_000;

/** Ends the present socket, and whatever would follow its loss. */
let attempt = new AbortController();
let heardAt: number | undefined;

export function followHub(): void {
  attempt.abort();
  attempt = new AbortController();
  const { signal } = attempt;
  if (token() === null) {
    awaitSignIn();
    return;
  }
  const channel = openChannel("/api/events", { received, lost: lose });
  let silence = setTimeout(lose, SILENCE_MS);

  function hangUp() {
    clearTimeout(silence);
    channel.close();
  }

  function lose() {
    hangUp();
    goOffline();
    void reconnect(signal);
  }

  signal.onabort = hangUp;

  function received(data: Data) {
    if (typeof data !== "string") return;
    heardAt = Date.now();
    clearTimeout(silence);
    silence = setTimeout(lose, SILENCE_MS);
    const frame = JSON.parse(data) as Partial<Workspace> | "heartbeat";
    if (frame === "heartbeat") return;
    const workspace = patched(useHub.getState().workspace, frame);
    useHub.setState({ workspace, connection: "online", isLoaded: true, staleSince: undefined });
  }
}

/** Trusts the socket no longer: the page is offline until a new one has brought the workspace. */
export function refreshHub(): void {
  if (useHub.getState().connection === "online") goOffline();
  followHub();
}

function goOffline() {
  if (useHub.getState().connection !== "signed_out")
    useHub.setState({ connection: "offline", staleSince: heardAt });
}

/** A browser does not say why a socket was refused, so an ordinary request asks. */
async function reconnect(signal: AbortSignal) {
  const isSignedOut = await call({ person: "terminals" }).then(
    () => false,
    (error: unknown) => isRefusal(error, "signed_out"),
  );
  if (signal.aborted) return;
  if (isSignedOut) awaitSignIn();
  else {
    const retry = setTimeout(followHub, RETRY_MS);
    signal.onabort = () => clearTimeout(retry);
  }
}

/** Running `tieline` opens another tab, which stores the new token. */
function awaitSignIn() {
  useHub.setState({ connection: "signed_out" });
  addEventListener("storage", followHub, { once: true });
}
