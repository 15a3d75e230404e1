// This device's push subscription, which the browser and the hub must both hold.

import { explain, get, put, RefusalError } from "../../hub/client";
import type { OwnDevice } from "../../hub/generated";
import { startWorker } from "./worker";

export type PushState =
  | { obstacle: string }
  | {
      obstacle?: undefined;
      isOn: boolean;
      manager: PushManager;
      key: string;
      problem: string | null;
    };

const UNSUPPORTED =
  "This browser has no push notifications. On an iPhone or iPad, add this page to the Home Screen and pair that app.";
const UNTRUSTED =
  "This device does not trust the hub's certificate, so its browser allows neither notifications nor installing. Give the hub one that it trusts, such as Tailscale's.";
const BLOCKED = "Notifications are blocked for this page. Allow them in the browser's settings.";

export async function pushState(): Promise<PushState> {
  if (!("serviceWorker" in navigator && "PushManager" in window)) return { obstacle: UNSUPPORTED };
  try {
    const { pushManager: manager } = await startWorker();
    if (Notification.permission === "denied") return { obstacle: BLOCKED };
    const {
      is_notified,
      push_key: key,
      push_problem: problem,
    } = await get<OwnDevice>("/api/device");
    return {
      isOn: is_notified && (await manager.getSubscription()) !== null,
      manager,
      key,
      problem,
    };
  } catch (error) {
    const isUntrusted = error instanceof DOMException && error.name === "SecurityError";
    return { obstacle: isUntrusted ? UNTRUSTED : explain(error) };
  }
}

/** Safari asks for the permission only straight from a tap. */
export async function subscribe(manager: PushManager, key: string): Promise<void> {
  if ((await Notification.requestPermission()) !== "granted") return;
  // One that is left over may be dead, or be for another key.
  await (await manager.getSubscription())?.unsubscribe();
  const subscription = await manager.subscribe({
    userVisibleOnly: true,
    applicationServerKey: key,
  });
  await put("/api/push", subscription.toJSON());
}

export async function unsubscribe(manager: PushManager): Promise<void> {
  await put("/api/push", null);
  await (await manager.getSubscription())?.unsubscribe();
}

export function whyNot(error: unknown): string {
  return error instanceof RefusalError
    ? explain(error)
    : `The browser's push service refused: ${String(error)}`;
}
