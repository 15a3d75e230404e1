import { inputOn } from "../input/input";
import { expect, type Fake, test, type World } from "../support";
import { Screen } from "../terminal/screen";
import { layoutsSentBy, setLayout, workspaceOn } from "./workspace";

/** The receiver is the older terminal, so that the asker does not come first by chance. */
async function pair(world: World) {
  const bob = await world.fake("shop", "bob");
  const ann = await world.fake("shop", "ann");
  return { ann, bob };
}

/** The receiver works on the question until the function returned is called. */
async function ask(world: World, asker: Fake, receiver: Fake, text = "Which port?") {
  await receiver.workOnNextPrompt();
  const mentions = [asker.id, receiver.id];
  await world.call({
    person: { compose: { id: asker.id, text, source: text, mentions, key: text } },
  });
  await receiver.waitForPrompt(text);
  return async () => {
    await receiver.reply(text, "8080");
    await receiver.finish();
  };
}

test("the grid appears each time with the asker first, survives a reload and goes when quiet", async ({
  world,
  openPage,
}) => {
  const { ann, bob } = await pair(world);
  await setLayout(world, "shop", "rows", [bob, ann], [0.3]);
  const page = await openPage();
  const ui = workspaceOn(page);
  const sent = layoutsSentBy(page);

  for (const [asker, receiver] of [
    [ann, bob],
    [bob, ann],
  ] as const) {
    const answer = await ask(world, asker, receiver, `A question from ${asker.name}`);
    await ui.shows(asker.name, receiver.name, null, null);
    await page.reload();
    await ui.shows(asker.name, receiver.name, null, null);
    await ui.autoMarker.waitFor();

    await answer();
    await ui.shows("bob", "ann");
    await expect.poll(() => page.getByRole("separator").getAttribute("aria-valuenow")).toBe("30");
    await expect.poll(() => ui.autoMarker.count()).toBe(0);
  }
  expect(sent).toEqual([]);
});

test("the person's change wins, and stays", async ({ world, page }) => {
  const ui = workspaceOn(page);
  const { ann, bob } = await pair(world);
  const answer = await ask(world, ann, bob);
  await ui.autoMarker.waitFor();
  await ui.arrange("Columns");
  await ui.shows("ann", "bob");

  await answer();
  await ann.waitForPrompt("8080");
  await page.reload();
  await ui.shows("ann", "bob");
});

test("a look at another terminal during the grid outlasts a reload, and the layout still comes back", async ({
  world,
  page,
}) => {
  const ui = workspaceOn(page);
  const { ann, bob } = await pair(world);
  const shell = await world.start("shop", "sh");
  await setLayout(world, "shop", "columns", [bob, shell]);
  const sent = layoutsSentBy(page);
  const answer = await ask(world, ann, bob);
  await ui.autoMarker.waitFor();
  await ui.row("sh").click();
  await ui.shows("ann", "bob", "sh", null);
  await page.reload();
  await ui.hasKeyboard("sh");

  await answer();
  await ui.shows("bob", "sh");
  expect(sent).toEqual([]);
});

test("a message that waits behind a draft brings no grid until it moves", async ({
  world,
  page,
}) => {
  const ui = workspaceOn(page);
  const [bob, keyboard] = await world.attachedFake("shop", "bob");
  const ann = await world.fake("shop", "ann");
  await keyboard.press("x");
  await world.waitForState(bob.id, "draft");
  await bob.workOnNextPrompt();
  const { id } = await ann.agent("link", "send", "bob", "Which port?");
  await world.waitForMessage(id, { reason: { code: "draft" } });
  await page.reload();
  await ui.shows("bob");
  await keyboard.press("\x7f");
  await ui.shows("ann", "bob", null, null);
});

test("switched off, it leaves the layout alone", async ({ world, page }) => {
  const ui = workspaceOn(page);
  const { ann, bob } = await pair(world);
  await ui.command("turn auto layout off");
  await expect
    .poll(() => world.call({ person: { settings: { key: "layout.auto" } } }))
    .toMatchObject([{ value: false }]);
  await ask(world, ann, bob);
  await ui.reads("bob", "Working");
  await ui.shows("bob");

  await ui.command("turn auto layout on");
  await ui.shows("ann", "bob", null, null);
});

test("a terminal that is being typed in keeps the keyboard, though it is no participant", async ({
  world,
  page,
}) => {
  const ui = workspaceOn(page);
  await world.start("shop", "sh");
  const { ann, bob } = await pair(world);
  const shell = await Screen.live(page, "sh");
  await ui.hasKeyboard("sh");
  await shell.input.evaluate((input) =>
    input.addEventListener("blur", () => (input.dataset.blurred = "yes")),
  );
  await page.keyboard.type("echo be");

  const answer = await ask(world, ann, bob);
  await ui.shows("ann", "bob", "sh", null);
  await page.keyboard.type("tw");
  await answer();
  await ui.shows("sh");
  await page.keyboard.type("een");
  await shell.shows("echo between");
  await expect.poll(() => shell.input.getAttribute("data-blurred")).toBeNull();
});

test("a participant that is being typed in outstays the grid until the person moves on", async ({
  world,
  page,
}) => {
  const ui = workspaceOn(page);
  const { ann, bob } = await pair(world);
  await setLayout(world, "shop", "columns", [bob, await world.start("shop", "sh")]);
  const answer = await ask(world, ann, bob);
  await ui.autoMarker.waitFor();
  await ui.row("ann").click();

  await answer();
  await ui.shows("bob", "ann");
  await ui.hasKeyboard("ann");
  await ui.row("bob").click();
  await ui.shows("bob", "sh");
});

test("Agent Input keeps its terminal, text and caret throughout", async ({ world, page }) => {
  const ui = workspaceOn(page);
  const input = inputOn(page);
  await world.fake("shop", "cat");
  const { ann, bob } = await pair(world);
  await ui.hasKeyboard("cat");
  await input.press("Control+Shift+L");
  await input.type("ad");
  await input.press("ArrowLeft");

  const answer = await ask(world, ann, bob);
  await ui.shows("ann", "bob", "cat", null);
  await input.type("b");
  await answer();
  await ui.shows("cat");
  await input.type("c");
  await expect.poll(input.text).toBe("abcd");
  await expect.poll(() => input.editor.getAttribute("aria-label")).toBe("Prompt for shop/cat");
});
