/** Fails the test, at its end, for whatever axe-core finds serious. */

import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect } from "vitest";

export async function audit(page: Page, view: string, options: axe.RunOptions = {}): Promise<void> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(async (options) => {
    // Text that is still fading in has too little contrast.
    const ending = document
      .getAnimations()
      .filter(({ effect }) => effect?.getTiming().iterations !== Infinity);
    await Promise.allSettled(ending.map(({ finished }) => finished));
    // A terminal's program chooses its own colours.
    return (window as unknown as { axe: typeof axe }).axe.run(
      { exclude: ".xterm-rows" },
      { resultTypes: ["violations"], ...options },
    );
  }, options);
  const findings = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary = "" }) => `${id}: ${html}\n${failureSummary}`),
    );
  expect.soft(findings, view).toEqual([]);
}

/** A theme changes only colours, so the other rules run once. It leaves the page dark. */
export async function auditThemes(page: Page, view: string): Promise<void> {
  const colours = { runOnly: ["color-contrast", "link-in-text-block"] };
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    await audit(page, `${view}, ${colorScheme}`, colorScheme === "light" ? colours : {});
  }
}
