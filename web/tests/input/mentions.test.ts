import { writeFile } from "node:fs/promises";

import type { LinkView } from "../../src/hub/generated";
import { expect } from "../support";
import { shows } from "../support/looking";
import { test } from "./fixtures";
import { inputOn, promptsOf } from "./input";

test("the picker lists open agents by project, with live state, and searches both names", async ({
  world,
  bob,
  input,
}) => {
  await world.fake("api", "gone");
  await world.start("api", "sh");
  await world.tieline("close", "api/gone");
  const names = () => input.picker.getByRole("option").locator("bdi").allTextContents();

  await input.type("@");
  await expect.poll(names).toEqual(["ann", "bob"]);
  const row = input.picker.getByRole("group", { name: "api" }).getByRole("option");
  const combobox = input.region.getByRole("combobox", { expanded: true });
  expect(await combobox.getAttribute("aria-activedescendant")).toBe(await row.getAttribute("id"));
  await bob.work();
  await shows(row, /working/i);
  await input.press("ArrowDown");
  await shows(input.picker.getByRole("option", { selected: true }), "this terminal");

  await input.type("ap");
  await expect.poll(names).toEqual(["bob"]);
  await input.press("Backspace");
  await input.type("n");
  await expect.poll(names).toEqual(["ann"]);
  await input.type("x");
  await input.press("Enter");
  await input.picker.waitFor({ state: "detached" });
  await expect.poll(input.text).toBe("@anx");
});

test("the Files tab honours .gitignore, and a path is absolute for another project", async ({
  world,
  ann,
  bob,
  input,
}) => {
  const folder = await world.project("shop");
  await writeFile(`${folder}/.gitignore`, "*.log\n");
  await writeFile(`${folder}/cart.ts`, "");
  await writeFile(`${folder}/cart.log`, "");

  await input.type("Read @cart");
  await input.press("Tab");
  await expect.poll(() => input.picker.getByRole("option").allTextContents()).toEqual(["cart.ts"]);
  await input.press("Enter");
  await input.send("now");
  await promptsOf(ann).toEqual(["Read cart.ts now"]);

  await input.mention("bob");
  await input.type("@cart");
  await input.press("ArrowRight");
  await input.picker.getByRole("option", { name: "cart.ts" }).click();
  await input.send("is slow");
  await bob.waitForPrompt(`${folder}/cart.ts is slow`);
});

test("a request goes to several projects, makes the links, and its answer comes back with the question", async ({
  world,
  ann,
  bob,
  input,
}) => {
  const cat = await world.fake("docs", "cat");

  await input.mention("api");
  await input.type("Agree with ");
  await input.mention("cat");
  await expect.poll(input.chips).toEqual(["shop/ann", "api/bob", "docs/cat"]);
  await expect
    .poll(input.route)
    .toBe("Request to api/bob and docs/cat. The answers come back to this terminal.");
  await input.send("on a port");

  expect(await cat.waitForPrompt("Agree with docs/cat on a port")).not.toContain("@");
  await bob.reply("on a port", "It is 8080");
  expect(await ann.waitForPrompt("It is 8080")).toContain("Agree with docs/cat on a port");
  await shows(input.receipts.filter({ hasText: "api/bob" }), /Answered.*It is 8080/);
  expect(await ann.prompts()).toHaveLength(1);

  const links = await world.call<LinkView[]>({ person: "links" });
  expect(links.map(({ from, to }) => `${from} ${to}`).sort()).toEqual([
    "api/bob shop/ann",
    "docs/cat shop/ann",
    "shop/ann api/bob",
    "shop/ann docs/cat",
  ]);
  expect(await world.terminals()).toHaveLength(3);
});

test("without this terminal's chip the message is a note, and the chip can be put back", async ({
  world,
  ann,
  bob,
  input,
}) => {
  await world.fake("api", "cat");
  await input.mention("bob");

  await input.editor.getByRole("button", { name: "Remove shop/ann" }).click();
  await expect.poll(input.route).toBe("Note to api/bob. The answer stays in that terminal.");
  await input.mention("cat");
  await expect.poll(input.chips).toEqual(["api/bob", "api/cat"]);
  await input.region.getByRole("button", { name: "Get the answer here" }).click();
  await expect.poll(input.chips).toEqual(["shop/ann", "api/bob", "api/cat"]);
  await input.region.getByRole("button", { name: "Make it a note" }).click();
  await input.send("I have merged");

  expect(await bob.waitForPrompt("I have merged")).toMatch(/^Tieline note /);
  await expect.poll(() => input.receipts.filter({ hasText: "Delivered" }).count()).toBe(2);
  expect(await ann.prompts()).toEqual([]);
});

test("asked from a terminal with no agent, the answer goes to the receipt", async ({
  world,
  page,
}) => {
  await world.start("shop", "sh");
  const bob = await world.fake("api", "bob");
  const input = inputOn(page);
  await input.openFor("sh");
  await input.mention("bob");
  await expect.poll(input.route).toContain("comes back to the receipt");
  await input.send("Which port?");

  await bob.reply("Which port?", "It is 8080");
  await shows(input.receipts, /Answered.*It is 8080/);
  await input.receipts.getByRole("button", { name: "Dismiss receipt" }).waitFor();
});

test("a chip survives in history and drafts, follows a rename and shows a close", async ({
  world,
  page,
  bob,
  input,
}) => {
  await input.mention("bob");
  await input.send("hello");
  await world.call({ person: { rename: { target: bob.id, name: "rob" } } });

  await input.press("ArrowUp");
  await expect.poll(input.chips).toEqual(["shop/ann", "api/rob"]);
  await input.type(" again");
  await page.reload();
  await input.openFor("ann");
  await expect.poll(input.text).toContain("hello again");
  await input.send("");
  await bob.waitForPrompt("hello again");

  await input.press("ArrowUp");
  await world.tieline("close", bob.id);
  await expect
    .poll(input.chips)
    .toEqual(["shop/ann", expect.stringMatching(/^api\/.ob \(closed\)$/)]);
  await input.press("Enter");
  await shows(input.region.getByRole("alert"), /closed/);
});

test("a chip is one piece to the keyboard, and readable text to other programs", async ({
  world,
  page,
  input,
}) => {
  await world.fake("api", "bob");
  await input.mention("bob");

  await input.press("ControlOrMeta+a");
  await input.press("ControlOrMeta+x");
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toBe("shop/ann api/bob ");
  await input.press("ControlOrMeta+v");
  await expect.poll(input.chips).toEqual(["shop/ann", "api/bob"]);
  await input.press("Backspace");
  await input.press("Backspace");
  await expect.poll(input.text).toBe("shop/ann ");
  await expect.poll(input.route).toBe("To shop/ann, as your own words.");
});

test("hostile names and bodies stay text", async ({ world, input }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const bob = await world.fake("<img src=x>", "bob");
  await writeFile(`${await world.project("shop")}/${markup}`, "");
  const expectNoImage = async () =>
    await expect.poll(() => input.region.locator("img[src=x]").count()).toBe(0);

  await input.mention("bob");
  await input.type("@onerror");
  await input.press("Tab");
  await shows(input.picker, markup);
  await expectNoImage();
  await input.press("Enter");
  await expect.poll(input.chips).toEqual(["shop/ann", bob.address, markup]);
  await expectNoImage();
  await input.send("");
  await bob.reply("onerror", `answer ${markup}`);
  await shows(input.receipts, `answer ${markup}`);
  await expectNoImage();
});
