// What the person typed, and where they were, outlasts Back, a reload and a turn of the phone.

import { openActivity } from "../activity/activity";
import { test } from "../input/fixtures";
import { promptsOf, savedDraft } from "../input/input";
import { pairedPhone, tap, tapOn } from "../phone/handset";
import { openSection, saved } from "../settings/settings";
import { expect } from "../support";
import { boxOf } from "../support/looking";
import { setLayout, workspaceOn } from "../workspace/workspace";

test("a setting that was typed is saved on Back", async ({ world, page }) => {
  const view = await openSection(page, "Phone", "Connection");
  await view.getByRole("textbox", { name: "Port", exact: true }).fill("8443");
  await page.goBack();
  await saved(world, "phone.port").toBe(8443);
});

test("sending from history brings the draft back", async ({ world, ann, input }) => {
  await input.send("Run the tests");
  await input.type("Half a thought");
  await input.press("ArrowUp");
  await expect.poll(input.text).toBe("Run the tests");
  await input.press("Enter");
  await promptsOf(ann).toEqual(["Run the tests", "Run the tests"]);
  await expect.poll(input.text).toBe("Half a thought");
  await expect.poll(() => savedDraft(world, ann.id)).toBe("Half a thought");
});

test("turning the phone leaves each dialog open, and its buttons within reach", async ({
  world,
  tabs,
  ann,
  bob,
}) => {
  await ann.agent("link", "request", bob.address, "--for", "read-screen");
  const { page } = await pairedPhone(world, tabs, "control");
  async function turnAndTap(name: string) {
    for (const [width, height] of [
      [844, 390],
      [390, 844],
      [932, 430],
      [390, 844],
    ] as const) {
      await page.setViewportSize({ width, height });
      await page.waitForFunction((width) => innerWidth === width, width);
      const button = await boxOf(page.locator("[data-modal]").getByRole("button", { name }));
      expect(button.y + button.height).toBeLessThan(height);
    }
    await tap(page.locator("[data-modal]"), name);
  }

  await tap(page.getByRole("article", { name: "Link request" }), "Approve");
  await turnAndTap("Allow");
  await expect.poll(() => world.tieline("links")).toContain("active");
  await world.tieline("close", bob.id);
  await tap(page, "1 quarantined link");
  await tap(page, "Clear all");
  await turnAndTap("Cancel");
  await tap(page, "Resume team api");
  await turnAndTap("Done");

  await tapOn(page.getByRole("link", { name: "This device" }));
  await tapOn(page.getByRole("button", { name: "Theme" }));
  await page.setViewportSize({ width: 844, height: 390 });
  await page.waitForFunction(() => innerWidth === 844);
  await tapOn(page.getByRole("option", { name: "Light" }));
});

test("a reload keeps Activity's search and filter", async ({ page, ann, bob }) => {
  await ann.agent("link", "send", bob.address, "Which port?");
  await ann.agent("link", "send", bob.address, "Which table?");
  const activity = await openActivity(page);
  await activity.filter("Messages");
  await activity.search.fill("table");
  await expect.poll(activity.lines).toEqual([expect.stringContaining("Which table?")]);
  await page.reload();
  await expect.poll(activity.lines).toEqual([expect.stringContaining("Which table?")]);
  expect(await activity.search.inputValue()).toBe("table");
});

test("a reload keeps the pane in focus, whatever another tab did", async ({ world, page, ann }) => {
  const shell = await world.start("shop", "sh");
  await setLayout(world, "shop", "columns", [ann, shell]);
  const ui = workspaceOn(page);
  await ui.shows("ann", "sh");
  await ui.pane("sh").click();
  await page.reload();
  await ui.hasKeyboard("sh");

  const other = await page.context().newPage();
  await other.goto(world.origin);
  await workspaceOn(other).hasKeyboard("sh");
  await workspaceOn(other).pane("ann").click();
  await page.bringToFront();
  await page.reload();
  await ui.hasKeyboard("sh");
});
