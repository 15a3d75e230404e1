import type { TerminalView } from "../../src/hub/generated";
import { expect, type World } from "../support";
import { shows } from "../support/looking";
import { test } from "./fixtures";
import { savedDraft } from "./input";

async function helperIn(world: World): Promise<TerminalView> {
  const find = async () =>
    (await world.terminals()).find(({ delegated_by }) => delegated_by !== null);
  await expect.poll(find).toBeDefined();
  return (await find()) ?? expect.unreachable();
}

test("a role's chip starts its agent in a worktree, and outlasts a reload and a send", async ({
  world,
  page,
  ann,
  input,
}) => {
  await world.commit("shop");
  await world.set("roles.review.agent", "fake-agent");
  await world.set("roles.review.model", "large");

  await input.type("@");
  await input.press("Shift+Tab");
  await expect
    .poll(() => input.picker.getByRole("option").locator("bdi:first-of-type").allTextContents())
    .toEqual(["review", "fake-agent", "fake-plain"]);
  await input.type("rev");
  await input.press("Enter");
  await expect
    .poll(input.route)
    .toBe("Request to a new review agent in shop. The answer comes back to this terminal.");
  await input.region.getByRole("button", { name: "Use a worktree" }).click();
  await expect.poll(input.route).toContain("a new review agent in a fresh git worktree.");
  await input.type("Is it safe?");

  await expect.poll(() => savedDraft(world, ann.id)).toContain("Is it safe?");
  await page.reload();
  await input.openFor("ann");
  await expect.poll(input.chips).toEqual(["new review in a worktree"]);
  await input.send("");
  const { id, branch } = await helperIn(world);
  expect(branch).not.toBeNull();
  await (await world.findFake(id)).reply("Is it safe?", "Quite safe");
  expect(await world.tieline("screen", id)).toContain("Model: large");
  await ann.waitForPrompt("Quite safe");
  expect(await ann.prompts()).toHaveLength(1);
  await shows(input.receipts, "Answered");

  await input.editor.press("ArrowUp");
  await expect.poll(input.chips).toEqual(["new review in a worktree"]);
});

test("an open agent of that kind is pointed out, and can be asked instead", async ({
  world,
  input,
}) => {
  const cat = await world.fake("shop", "cat");

  await input.type("@fake-a");
  await input.region.getByRole("tab", { name: "Agents" }).click();
  await shows(input.picker.getByRole("option"), "cat is already open");
  await input.press("Enter");
  await expect.poll(input.route).toContain("shop/cat is already open.");
  await input.region.getByRole("button", { name: "Ask it instead" }).click();
  await expect
    .poll(input.route)
    .toBe("Request to shop/cat. The answer comes back to this terminal.");
  await input.send("Which port?");
  await cat.waitForPrompt("Which port?");
  expect(await world.terminals()).toHaveLength(2);
});
