// The page fits the way that people type.

import { send } from "../control/control";
import { test } from "../input/fixtures";
import { pairedPhone, tap } from "../phone/handset";
import { expect } from "../support";
import { Screen } from "../terminal/screen";

test("an at sign of either width opens the picker straight after Japanese, but not in an address", async ({
  page,
  bob,
  input,
}) => {
  await input.type("ann@bo");
  expect(await input.picker.count()).toBe(0);
  for (const typed of [" これを@bo", "确认＠ｂｏ"]) {
    await page.keyboard.insertText(typed);
    await input.picker
      .getByRole("option", { name: new RegExp(bob.name), selected: true })
      .waitFor();
    await input.press("Escape");
  }
});

test("exact and prefix matches come first in the picker", async ({ world, input }) => {
  for (const name of ["copilot", "pilot", "pi"]) await world.fake("shop", name);
  await input.type("@pi");
  const options = input.picker.getByRole("option").getByTitle(/^(co)?pi(lot)?$/);
  await expect.poll(() => options.allTextContents()).toEqual(["pi", "pilot", "copilot"]);
  await input.press("Enter");
  await expect.poll(input.chips).toContainEqual(expect.stringMatching(/pi$/));
});

test("the phone's keys clear a draft that holds a message back", async ({ world, tabs, ann }) => {
  const [cat, keyboard] = await world.attachedFake("shop", "cat");
  await keyboard.press("half a thought");
  await world.waitForState(cat.id, "draft");
  const { id } = await send(ann, cat, "Which port?");
  await world.waitForMessage(id, { reason: { code: "draft" } });

  const phone = await pairedPhone(world, tabs, "control");
  await phone.openAgent("cat");
  await Screen.live(phone.page, "cat");
  await phone.audit("the keys");
  for (const key of ["Backspace", "Ctrl-U"]) await tap(phone.keys, key);
  await cat.waitForPrompt("Which port?");
  await tap(phone.keys, "Ctrl-C");
  await expect.poll(async () => [await cat.typed()]).toEqual([expect.stringContaining("\x03")]);
});
