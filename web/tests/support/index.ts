/**
 * What the browser tests stand on. docs/testing.md is the guide.
 *
 *     test("a working agent is shown so", async ({ world, page }) => {
 *       const ann = await world.fake("shop", "ann");
 *       await ann.work();
 *       await page.getByText("Working").waitFor();
 *     });
 */

import path from "node:path";

import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { test as base, expect } from "vitest";

import { launchChromium } from "./chromium";
import { Remote, scratch } from "./remote";
import { Tabs } from "./tabs";
import { World } from "./world";

export { expect };
export type { Fake, Model, Pane } from "./handles";
export type { AgentKind, World } from "./world";

interface Fixtures {
  browser: Browser;
  tabs: Tabs;
  /** Its hub is up, and knows no project yet. */
  world: World;
  /** Signed in, dark, 1440 by 900, and opened before the test begins. */
  page: Page;
  /** Like `page`, when the test says so and with any `viewport` or `colorScheme`. */
  openPage: (options?: BrowserContextOptions) => Promise<Page>;
  /** Any other error in the browser's console fails the test. */
  allowError: (error: RegExp) => void;
}

export const test = base.extend<Fixtures>({
  browser: [
    // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
    async ({}, provide) => {
      const browser = await launchChromium();
      await provide(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],

  world: async ({ task }, provide) => {
    const remote = new Remote();
    await provide(await World.start(remote));
    if (task.result?.state === "fail") console.error(await remote.ask<string>("report"));
    await remote.close();
  },

  // It needs the world, so that the tabs close first and do not see the hub go.
  tabs: async ({ browser, world, task }, provide) => {
    const tabs = new Tabs(browser, world);
    await provide(tabs);
    const errors = tabs.errors();
    expect.soft(errors, "errors in the browser").toEqual([]);
    if (task.result?.state === "fail") {
      const stem = path.join(scratch, "failures", task.name.replace(/\W+/g, "-"));
      console.error("Screenshots:", ...(await tabs.screenshots(stem)));
    }
    await tabs.close();
  },

  openPage: ({ tabs }, provide) => provide((options) => tabs.open(options)),
  page: async ({ tabs }, provide) => provide(await tabs.open()),
  allowError: ({ tabs }, provide) =>
    provide((error) => {
      tabs.allow(error);
    }),
});
