import { expect, test } from "../support";
import { boxOf } from "../support/looking";
import { Screen } from "../terminal/screen";
import { layoutsSentBy, setLayout, workspaceOn } from "./workspace";

test("each arrangement places its panes, and no terminal on show starts over", async ({
  world,
  openPage,
}) => {
  for (const name of ["a", "b", "c"]) await world.start("shop", name);
  const page = await openPage();
  const ui = workspaceOn(page);
  const input = await (await Screen.live(page, "a")).input.elementHandle();
  const sideOf = async (name: string) => {
    const [first, other] = [await boxOf(ui.pane("a")), await boxOf(ui.pane(name))];
    return [other.x > first.x && "right", other.y > first.y && "below"].filter(Boolean).join();
  };

  await ui.arrange("Columns");
  await ui.shows("a", "b");
  await expect.poll(() => sideOf("b")).toBe("right");
  await ui.arrange("Rows");
  await expect.poll(() => sideOf("b")).toBe("below");
  await ui.arrange("Grid");
  await ui.shows("a", "b", "c", null);
  await expect.poll(() => Promise.all([sideOf("b"), sideOf("c")])).toEqual(["right", "below"]);

  await ui.button("Show a terminal").click();
  await ui.choose("shop/a");
  await ui.shows(null, "b", "c", "a");
  await ui.arrange("Single");
  await ui.shows("a");
  await ui.hasKeyboard("a");
  expect(await input.evaluate((element) => element.isConnected)).toBe(true);
});

test("the hub keeps a layout for each project, with terminals of any project", async ({
  world,
  page,
  openPage,
}) => {
  const ui = workspaceOn(page);
  await world.start("shop", "one");
  await world.start("api", "two");
  await ui.arrange("Columns");
  await ui.button("Show a terminal").click();
  await ui.choose("api/two");
  await ui.pane("two").getByText("api", { exact: true }).waitFor();
  await ui.button("api").click();
  await ui.shows("two");

  const other = workspaceOn(await openPage());
  await other.shows("one", "two");
  await other.pane("two").getByRole("button", { name: "Hide from layout" }).click();
  await ui.button("shop").click();
  await ui.shows("one");
});

test("an empty pane starts a terminal in itself", async ({ world, page }) => {
  const ui = workspaceOn(page);
  await world.addSettings('[profiles.cat]\ncommand = "cat"');
  await world.start("shop", "one");
  await ui.arrange("Grid");
  await page
    .getByRole("region", { name: "Empty pane 4" })
    .getByRole("button", { name: "Start a terminal" })
    .click();
  await ui.choose("cat");
  await ui.shows("one", null, null, "cat");
  await ui.hasKeyboard("cat");
});

test("a divider moves by drag and by key, and a drag is saved once", async ({
  world,
  openPage,
}) => {
  await setLayout(world, "shop", "columns", [
    await world.start("shop", "one"),
    await world.start("shop", "two"),
  ]);
  const page = await openPage();
  const ui = workspaceOn(page);
  const sent = layoutsSentBy(page);
  const divider = page.getByRole("separator");
  const { x, y } = await boxOf(divider);
  const { width } = await boxOf(ui.pane("one"));

  await page.mouse.move(x, y + 200);
  await page.mouse.down();
  await page.mouse.move(x - width / 2, y + 200, { steps: 30 });
  await expect.poll(() => divider.getAttribute("aria-valuenow")).toBe("25");
  await expect.poll(async () => (await boxOf(ui.pane("one"))).width).toBeCloseTo(width / 2, -1);
  await page.mouse.up();
  await divider.press("ArrowRight");
  await expect
    .poll(() => sent.map(({ sizes }) => sizes))
    .toEqual([[expect.closeTo(0.25)], [expect.closeTo(0.27)]]);

  const other = await openPage();
  await expect.poll(() => other.getByRole("separator").getAttribute("aria-valuenow")).toBe("27");
});
