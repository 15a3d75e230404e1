/** Reading what is on the page. */

import { readFile } from "node:fs/promises";

import type { Locator } from "playwright-core";
import { expect } from "vitest";

export function shows(locator: Locator, text: string | RegExp) {
  return expect.poll(() => locator.textContent()).toMatch(text);
}

export async function boxOf(locator: Locator) {
  return (await locator.boundingBox()) ?? expect.unreachable("It is not on show.");
}

export async function download(button: Locator) {
  const [file] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}
