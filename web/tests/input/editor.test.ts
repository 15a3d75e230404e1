import { readFile, stat } from "node:fs/promises";

import type { Route } from "playwright-core";

import type { Editor } from "../../src/hub/generated";
import { expect } from "../support";
import { intercept } from "../support/calls";
import { shows } from "../support/looking";
import { test } from "./fixtures";
import { give, inputOn, promptsOf, savedDraft } from "./input";

test("a prompt of several lines reaches this terminal as the person's own words", async ({
  ann,
  input,
}) => {
  await expect.poll(input.route).toBe("To shop/ann, as your own words.");

  await input.type("first");
  await input.press("Shift+Enter");
  await input.send("second @word for me@example.com");

  await promptsOf(ann).toEqual(["first\nsecond @word for me@example.com"]);
  await shows(input.receipts, /Delivered.*shop\/ann.*transcript/s);
});

test("Escape closes the picker, then the editor", async ({ input }) => {
  await input.type("@an");
  await input.picker.waitFor();

  await input.press("Escape");
  await input.picker.waitFor({ state: "detached" });
  await expect.poll(input.text).toBe("@an");
  await input.press("Escape");
  await input.editor.waitFor({ state: "detached" });
});

test("Enter that confirms an IME candidate sends nothing", async ({ page, ann, input }) => {
  const chromium = await page.context().newCDPSession(page);
  const confirm = () =>
    chromium.send("Input.dispatchKeyEvent", {
      type: "rawKeyDown",
      key: "Enter",
      windowsVirtualKeyCode: 229,
    });

  await chromium.send("Input.imeSetComposition", {
    text: "にほん",
    selectionStart: 3,
    selectionEnd: 3,
  });
  await confirm();
  await chromium.send("Input.insertText", { text: "日本" });
  // Safari's order: the key comes after the composition has ended.
  await confirm();
  await input.send("!");

  await promptsOf(ann).toEqual(["日本!"]);
});

test("the arrow keys recall history at the edges and bring the draft back", async ({ input }) => {
  await input.send("older");
  await input.send("newer");
  await input.type("a");
  await input.press("Shift+Enter");
  await input.type("b");

  const seen = [];
  for (const key of ["Up", "Up", "Up", "Up", "Down", "Down"]) {
    await input.press(`Arrow${key}`);
    seen.push(await input.text());
  }
  expect(seen).toEqual(["a\nb", "newer", "older", "older", "newer", "a\nb"]);
});

test("each terminal's draft survives a switch or a reload right after the last key", async ({
  world,
  page,
  openPage,
  ann,
  input,
}) => {
  const cat = await world.fake("shop", "cat");
  await input.type("for ann");
  await input.openFor("cat");
  await expect.poll(input.text).toBe("");
  const stopLosing = await intercept(page, "save_draft", () => undefined);
  await input.type("for cat");
  await page.reload();
  await stopLosing();

  await input.openFor("cat");
  await expect.poll(input.text).toBe("for cat");
  await expect.poll(() => savedDraft(world, cat.id)).toBe("for cat");
  await input.openFor("ann");
  await expect.poll(() => savedDraft(world, ann.id)).toBe("for ann");

  const elsewhere = inputOn(await openPage());
  await elsewhere.openFor("ann");
  await expect.poll(elsewhere.text).toBe("for ann");
});

test("a draft that another window writes over is kept in the history", async ({
  world,
  ann,
  input,
}) => {
  await input.type("mine");
  await expect.poll(() => savedDraft(world, ann.id)).toBe("mine");
  await world.call({ person: { save_draft: { id: ann.id, text: "from another window" } } });
  await input.send(" alone");
  await expect.poll(() => savedDraft(world, ann.id)).toBe("");

  const { history } = await world.call<Editor>({ person: { editor: { id: ann.id } } });
  expect(history.toSorted()).toEqual(["from another window", "mine alone"]);
});

test.for(["paste", "drop"] as const)(
  "a file given by %s is saved privately and named in backticks",
  async (how, { ann, input }) => {
    await input.type("See");
    await give(input.editor, how, "my shot.png", "pixels");
    await expect.poll(input.text).toContain("my-shot.png`");
    await input.send("please");

    const [, path = ""] = /^See `(.+)` please/.exec(await ann.waitForPrompt("See")) ?? [];
    expect(await readFile(path, "utf8")).toBe("pixels");
    expect((await stat(path)).mode & 0o077).toBe(0);
  },
);

test("Enter during an upload sends nothing, and the path lands where the file was pasted", async ({
  page,
  ann,
  input,
}) => {
  const held: Route[] = [];
  await page.route("**/api/uploads*", (route) => held.push(route));
  await give(input.editor, "paste", "a.txt", "text");
  await input.type("is it");
  await input.press("Enter");
  await expect.poll(() => held).toHaveLength(1);
  await held[0]?.continue();
  await expect.poll(input.text).toContain("a.txt`");
  await input.send("?");

  await promptsOf(ann).toEqual([expect.stringMatching(/^`.+a\.txt` is it\?$/)]);
});

test("a file that is too large is refused with the cause", async ({ input }) => {
  await give(input.editor, "paste", "film.mov", "x", 26 * 1024 * 1024);

  await shows(input.region.getByRole("alert"), /25 MiB.*film\.mov was not attached/);
  await expect.poll(input.text).toBe("");
});

test("a refused prompt is kept, with the hub's cause and next step", async ({ input }) => {
  await input.type("!ls");
  await input.press("Enter");

  await shows(
    input.region.getByRole("alert"),
    /as a shell command\. Type it in the terminal itself/,
  );
  await expect.poll(input.text).toBe("!ls");
});

test("a send whose answer was lost arrives once, though it is tried again after a reload", async ({
  page,
  allowError,
  ann,
  input,
}) => {
  allowError(/ERR_FAILED/);
  const stopLosing = await intercept(page, "compose", (route) =>
    route.fetch().then(() => route.abort()),
  );
  await input.type("once");
  await input.press("Enter");
  await input.region.getByRole("alert").waitFor();
  await stopLosing();
  await page.reload();
  await input.openFor("ann");
  await expect.poll(input.text).toBe("once");
  await input.send("");
  await input.send("end");

  await promptsOf(ann).toEqual(["once", "end"]);
});

test("a double Enter sends once, and what is typed meanwhile stays", async ({
  world,
  page,
  ann,
  input,
}) => {
  const held: Route[] = [];
  const stopHolding = await intercept(page, "compose", (route) => held.push(route));
  await input.type("go");
  await input.press("Enter");
  await input.press("Enter");
  await input.type("go");
  await expect.poll(() => held).toHaveLength(1);
  await held[0]?.continue();
  await stopHolding();
  await expect.poll(input.text).toBe("go");
  await input.send("");
  await input.send("end");

  await promptsOf(ann).toEqual(["go", "go", "end"]);
  await expect.poll(() => savedDraft(world, ann.id)).toBe("");
});
