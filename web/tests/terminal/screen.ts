/** Puts terminals on the page, and reads what they show and what their programs are sent. */

import { readFile } from "node:fs/promises";
import path from "node:path";

import type { Locator, Page } from "playwright-core";
import { inject, vi } from "vitest";

import type { TerminalView } from "../../src/hub/generated";
import { expect, type World } from "../support";
import { setLayout } from "../workspace/workspace";

export const PROJECT = "shop";

export class Screen {
  readonly page: Page;
  readonly root: Locator;
  readonly input: Locator;
  readonly rows: Locator;

  constructor(page: Page, name: string) {
    this.page = page;
    this.root = page.locator(`[data-terminal="${name}"]`);
    this.input = this.root.locator("textarea");
    this.rows = this.root.locator(".xterm-rows > div");
  }

  static async live(page: Page, name: string): Promise<Screen> {
    const screen = new Screen(page, name);
    await screen.is("live");
    return screen;
  }

  is = (link: string) => this.root.and(this.page.locator(`[data-link="${link}"]`)).waitFor();
  lines = async () =>
    (await this.rows.allTextContents()).map((row) => row.replaceAll("\u00a0", " ").trimEnd());
  text = async () => (await this.lines()).join("\n");
  shows = (text: string) => expect.poll(this.text).toContain(text);

  async press(...keys: string[]): Promise<void> {
    await this.input.focus();
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async run(command: string): Promise<void> {
    await this.input.focus();
    await this.page.keyboard.insertText(command);
    await this.press("Enter");
  }

  /** Where the first `text` on the screen is drawn. */
  async boxOf(text: string) {
    await this.shows(text);
    // Each frame replaces the spans, and one that has just gone has no box.
    const span = this.root.locator(".xterm-rows span", { hasText: text }).first();
    return vi.waitUntil(() => span.boundingBox(), { timeout: inject("deadline") });
  }
}

export function layOut(world: World, ...terminals: Pick<TerminalView, "id">[]): Promise<void> {
  return setLayout(world, PROJECT, terminals.length > 1 ? "columns" : "single", terminals);
}

/** A script that runs in the project's folder, alone in the layout. */
export async function script(world: World, text: string, name = "probe"): Promise<TerminalView> {
  const terminal = await world.start(PROJECT, name, ["bash", "-c", text]);
  await layOut(world, terminal);
  return terminal;
}

export function fileIn(world: World, name: string): () => Promise<string> {
  return async () =>
    readFile(path.join(await world.project(PROJECT), name), "utf8").catch(() => "");
}

/** A script that prints `output`, as `printf` reads it, and then keeps all that it is sent. */
export function recording(output = ""): string {
  return `stty raw -echo; printf '${output}ready'; exec cat >sent`;
}

export async function recorder(world: World, openPage: () => Promise<Page>, output = "") {
  await script(world, recording(output));
  const screen = await Screen.live(await openPage(), "probe");
  await screen.shows("ready");
  return { screen, page: screen.page, sent: fileIn(world, "sent") };
}
