/** A paired phone, as the person holds it. */

import { setTimeout } from "node:timers/promises";

import type { BrowserContextOptions, Locator, Page } from "playwright-core";

import type { DeviceRole } from "../../src/hub/generated";
import { expect, type World } from "../support";
import { audit } from "../support/audit";
import type { Tabs } from "../support/tabs";
import { invite, keepToLoopback } from "./device";

export const PHONE: BrowserContextOptions = {
  viewport: { width: 390, height: 844 },
  hasTouch: true,
  isMobile: true,
  ignoreHTTPSErrors: true,
};

/**
 * What Chromium notes when it refuses a service worker under the generated certificate. It names the
 * certificate only if a connection was free: one that it opens for the script fails in the handshake.
 */
export const UNTRUSTED = /An (SSL certificate|unknown) error occurred when fetching the script/;

export async function pairedPhone(world: World, tabs: Tabs, role: DeviceRole, options = PHONE) {
  tabs.allow(UNTRUSTED);
  await keepToLoopback(world);
  const phone = phoneOn(await tabs.open(options, (await invite(world, role)).url));
  await tap(phone.page, "Pair");
  await phone.heading("Needs you").waitFor();
  return phone;
}

/** As in Safari under a certificate that was only accepted: every WebSocket fails before it opens. */
export async function blockSockets(page: Page): Promise<void> {
  const block = () => {
    window.WebSocket = class extends WebSocket {
      constructor(url: string | URL) {
        super(new URL("/refused", url));
      }
    };
  };
  await page.addInitScript(block);
  await page.evaluate(block);
}

export function tap(within: Page | Locator, name: string | RegExp): Promise<void> {
  return tapOn(within.getByRole("button", { name, exact: true }));
}

/** Longer and farther than the browser allows between the halves of a double tap. */
const DOUBLE_TAP = { millis: 500, pixels: 100 };
const lastTaps = new WeakMap<Page, { at: number; x: number; y: number }>();

/** A tap of its own. The page ignores the second half of a double tap, and a test is that quick. */
export async function tapOn(target: Locator): Promise<void> {
  await target.scrollIntoViewIfNeeded();
  const box = (await target.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const last = lastTaps.get(target.page());
  if (last && Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP.pixels)
    await setTimeout(Math.max(0, last.at + DOUBLE_TAP.millis - Date.now()));
  await target.tap();
  lastTaps.set(target.page(), { at: Date.now(), x, y });
}

export function phoneOn(page: Page) {
  const openTab = (name: string) => tapOn(page.getByRole("link", { name }));
  return {
    page,
    openTab,
    heading: (name: string) => page.getByRole("heading", { name, exact: true, level: 1 }),
    message: (id: string) => page.locator(`[data-message="${id}"]:visible`),
    stale: page.getByRole("status").filter({ hasText: /Stale since .*\d/ }),
    keys: page.getByRole("group", { name: "Keys" }),
    field: page.getByRole("textbox", { name: /^Prompt for/ }),

    async openAgent(name: string) {
      await openTab("Agents");
      await tap(page, new RegExp(`^${name}\\b`));
    },

    /** Axe's rules, and those of a small screen under a finger. */
    async audit(view: string) {
      await audit(page, view);
      const faults = await page.locator("a, button, [role=tab], [role=option]").evaluateAll((all) =>
        all
          .filter((it) => it.checkVisibility({ visibilityProperty: true }))
          .filter((it) => !it.closest("[style*=clip]"))
          .filter((it) => {
            const { width, height } = it.getBoundingClientRect();
            return Math.min(width, height) < 44;
          })
          .map((it) => it.outerHTML),
      );
      expect.soft(faults, `targets under 44 px in ${view}`).toEqual([]);
    },
  };
}
