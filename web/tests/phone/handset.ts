/** A paired phone, as the person holds it. */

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
  return within.getByRole("button", { name, exact: true }).tap();
}

export function phoneOn(page: Page) {
  const openTab = (name: string) => page.getByRole("link", { name }).tap();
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
