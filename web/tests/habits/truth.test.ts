// What the page shows is true, and its advice is its own.

import { mkdir } from "node:fs/promises";

import type { MessageView, SkillCopy } from "../../src/hub/generated";
import { openActivity } from "../activity/activity";
import { openControl, press, send } from "../control/control";
import { test } from "../input/fixtures";
import { openSection } from "../settings/settings";
import { expect } from "../support";
import { boxOf, shows } from "../support/looking";
import { workspaceOn } from "../workspace/workspace";

test("a notice is from Tieline, and a request that was cut says so", async ({
  world,
  page,
  ann,
  bob,
}) => {
  const long = await send(ann, bob, "A long line of the plan. ".repeat(1000));
  await world.waitForMessage(long.id, { state: "delivered", only_start: true });
  await bob.work();
  const nudge = await world.call<MessageView>({ person: { nudge: { id: long.id } } });
  const { row } = await openControl(page);
  await shows(row(nudge), /from\s*Tieline/);
  await row(long).getByText("Cut to 16 KiB").waitFor();
});

test("an open request stays among the receipts, however many come after it", async ({
  world,
  ann,
  bob,
  input,
}) => {
  await input.mention("bob");
  await input.send("Which port?");
  await bob.waitForPrompt("Which port?");
  for (let number = 1; number <= 12; number++) {
    const text = `Prompt ${number}.`;
    await world.call({
      person: { compose: { id: ann.id, text, source: text, mentions: [], key: text } },
    });
    await ann.waitForPrompt(text);
  }
  await input.receipts.filter({ hasText: "Prompt 12." }).waitFor();
  await input.receipts.filter({ hasText: "Which port?" }).waitFor();
});

test("search finds by its new name what a terminal did under its old one", async ({
  world,
  page,
  ann,
  bob,
}) => {
  await send(ann, bob, "Which port?");
  await world.call({ person: { rename: { target: bob.id, name: "reviewer" } } });
  const activity = await openActivity(page);
  await activity.filter("Messages");
  await activity.search.fill("nobody");
  await expect.poll(activity.lines).toEqual([]);
  await activity.search.fill("reviewer");
  await activity.line("Which port?").waitFor();
});

test("a refusal offers the page's own action in place of a command", async ({
  world,
  bob,
  input,
}) => {
  await input.mention("bob");
  await world.tieline("close", bob.id);
  await input.type("Which port?");
  await input.press("Enter");
  const refusal = input.region.getByRole("alert");
  await refusal.waitFor();
  expect(await refusal.textContent()).not.toContain("tieline ");
  await press(refusal, "Restart");
  await world.waitForState(bob.id, "idle");
});

test("a dropped folder is named as one", async ({ world, page, input }) => {
  const { x, y } = await boxOf(input.editor);
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files: [await world.project("shop")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await devtools.send("Input.dispatchDragEvent", { type, x: x + 20, y: y + 10, data });
  await input.region.getByText("shop is a folder").waitFor();
});

test("a bad role name gets one sentence on what a name may be", async ({ page }) => {
  await press(await openSection(page, "Delegation"), "Add role");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("code review!");
  await press(dialog, "Add");
  await shows(dialog.getByRole("alert"), /^A role's name has only .{0,80}$/);
});

test("a skills folder that cannot be used stops nothing else", async ({ world, page }) => {
  const copies = await world.call<SkillCopy[]>({ person: { skill: { action: "status" } } });
  for (const copy of copies) await mkdir(copy.path, { recursive: true });
  await (
    await openSection(page, "Skill install")
  )
    .getByText(/cannot be used/)
    .first()
    .waitFor();
  const diagnosis = await openSection(page, "Diagnosis");
  await press(diagnosis, "Run diagnosis");
  await shows(diagnosis.getByRole("group", { name: "fake-agent", exact: true }), "1.2.3");
});

test("ids are drawn without ligatures, and long names keep the ends that tell them apart", async ({
  world,
  page,
}) => {
  const ui = workspaceOn(page);
  const stem = "payments-service-reviewer-";
  for (const end of ["alpha", "bravo"]) await world.start("shop", stem + end);
  for (const end of ["alpha", "bravo"]) {
    const tail = ui.row(stem + end).getByText(new RegExp(`${end}$`));
    const [row, letters] = [await boxOf(ui.row(stem + end)), await boxOf(tail)];
    expect(letters.x + letters.width).toBeLessThan(row.x + row.width);
    expect(await tail.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  }
  const ligatures = await page
    .locator("body *")
    .evaluateAll((all) => all.map((it) => getComputedStyle(it).fontVariantLigatures));
  expect(new Set(ligatures)).toEqual(new Set(["none"]));
});
