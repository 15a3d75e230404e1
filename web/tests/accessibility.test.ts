import { mkdir } from "node:fs/promises";
import path from "node:path";

import axe from "axe-core";
import type { Page } from "playwright-core";
import { describe } from "vitest";

import { inputOn } from "./input/input";
import { expect, test } from "./support";
import { layOut, PROJECT, Screen } from "./terminal/screen";

async function audit(page: Page, view: string): Promise<void> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(async () => {
    // Text that is still fading in has too little contrast.
    const ending = document
      .getAnimations()
      .filter(({ effect }) => effect?.getTiming().iterations !== Infinity);
    await Promise.allSettled(ending.map(({ finished }) => finished));
    // A terminal's program chooses its own colours.
    return (window as unknown as { axe: typeof axe }).axe.run(
      { exclude: ".xterm-rows" },
      { resultTypes: ["violations"] },
    );
  });
  const findings = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary = "" }) => `${id}: ${html}\n${failureSummary}`),
    );
  expect.soft(findings, view).toEqual([]);
}

describe.for(["light", "dark"] as const)(
  "in the %s theme, axe finds nothing serious",
  (colorScheme) => {
    test("on the first-run screen and in the folder chooser", async ({ world, openPage }) => {
      await mkdir(path.join(world.home, "code"));
      const page = await openPage({ colorScheme });
      await page.getByRole("region", { name: "Guide" }).waitFor();
      await audit(page, "the first-run screen");

      await page.getByRole("button", { name: "Choose a folder" }).click();
      await page.getByRole("option", { name: "code" }).waitFor();
      await page.keyboard.press("ArrowDown");
      await audit(page, "the folder chooser");
    });

    test("in the workspace, the picker and the palette", async ({ world, openPage }) => {
      const ann = await world.fake(PROJECT, "ann");
      const bob = await world.fake("api", "bob");
      const cat = await world.fake("api", "cat");
      await cat.openDialog("Delete the database?");
      await world.call({ person: { set: { key: "layout.auto", value: "false" } } });
      await layOut(world, ann, bob);
      const page = await openPage({ colorScheme });
      await Screen.live(page, "bob");
      await audit(page, "the workspace");

      const input = inputOn(page);
      await input.openFor("ann");
      await input.mention("bob");
      await input.mention("cat");
      await input.send("Which port?");
      await bob.reply("Which port?", "8080");
      await input.receipts.getByText("Answered", { exact: true }).waitFor();
      await bob.work();
      await input.mention("bob");
      await audit(page, "Agent Input with receipts");

      await input.type("@");
      await input.picker.waitFor();
      await audit(page, "the picker");

      await page.getByRole("button", { name: /^Commands/ }).click();
      await page.getByRole("dialog", { name: "Command palette" }).waitFor();
      await audit(page, "the palette");
    });
  },
);
