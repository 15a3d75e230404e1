import { expect } from "../support";
import { shows } from "../support/looking";
import { test } from "./fixtures";
import { inputOn, promptsOf } from "./input";

test("a draft in the agent's composer holds a prompt back until it is gone", async ({
  world,
  page,
}) => {
  const [ann, window] = await world.attachedFake("shop", "ann");
  await window.press("half a thought");
  const { reason } = await world.waitForState(ann.id, "draft");
  const input = inputOn(page);
  await input.openFor("ann");
  await input.send("mine");

  await shows(input.receipts, "Queued");
  await shows(input.receipts, reason?.text.replaceAll("`", "") ?? expect.unreachable());
  expect(await ann.typed()).toBe("half a thought");
  await window.press("\r");
  await promptsOf(ann).toEqual(["half a thought", "mine"]);
  await shows(input.region.getByRole("log"), "shop/ann: Delivered.");
});

test("a dialog holds a prompt back, and the receipt can cancel it while the editor is closed", async ({
  world,
  ann,
  input,
}) => {
  await ann.openDialog("Delete the database?");
  const { reason } = await world.waitForState(ann.id, "blocked");
  await input.send("yes");
  await input.press("Escape");

  await shows(input.receipts, reason?.text.replaceAll("`", "") ?? expect.unreachable());
  await expect
    .poll(() => input.receipts.getByRole("button", { name: "Dismiss receipt" }).count())
    .toBe(0);
  await input.receipts.getByRole("button", { name: "Cancel", exact: true }).click();
  await shows(input.receipts, "Cancelled");
  expect(await ann.dialogsAnswered()).toEqual([]);
  expect(await ann.typed()).toBe("");
});

test("a dismissed receipt stays away after a reload, until its answer comes", async ({
  page,
  bob,
  input,
}) => {
  await input.mention("bob");
  await input.send("Which port?");

  await input.receipts.getByRole("button", { name: "Dismiss receipt" }).click();
  await page.reload();
  await input.openFor("ann");
  await expect.poll(() => input.receipts.count()).toBe(0);
  await bob.reply("Which port?", "It is 8080");
  await shows(input.receipts, "It is 8080");
});

test("settled receipts make room for the last send, and can be shown again", async ({ input }) => {
  await input.send("first");
  await input.send("second");

  await expect
    .poll(() => input.receipts.allTextContents())
    .toEqual([expect.stringContaining("second")]);
  await input.region.getByRole("button", { name: "1 earlier" }).click();
  await shows(input.receipts.first(), "first");
});
