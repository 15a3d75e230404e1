import { expect, test } from "../support";
import { audit } from "../support/audit";
import { HUB_AWAY } from "../support/calls";
import { boxOf } from "../support/looking";
import { drag, linkBetween, middleOf, openMap } from "./map";

test("a drag makes a link, and its arrow changes, shows and removes it", async ({
  world,
  page,
}) => {
  const map = await openMap(page);
  await map.root.getByText("No agents yet").waitFor();
  await map.button("Go to the terminals").click();
  await map.root.waitFor({ state: "detached" });
  await openMap(page);
  const ann = await world.fake("shop", "ann");
  const bob = await world.fake("api", "bob");
  const link = () => linkBetween(world, ann, bob);
  await map.card(bob).waitFor();
  expect(await map.root.getByRole("heading", { level: 2 }).allTextContents()).toEqual(
    expect.arrayContaining(["shop", "api"]),
  );

  await drag(map.handle(ann), await middleOf(map.card(bob)));
  await map.arrow(ann, bob, "Auto, 0 messages").waitFor();
  expect(await linkBetween(world, bob, ann)).toBeUndefined();
  await map.inspector.getByRole("radio", { name: "Confirm" }).click();
  await map.arrow(ann, bob, "Confirm").waitFor();
  await map.button("Close").click();

  const first = await ann.agent("link", "send", bob.address, "Drop the <b>table</b>");
  await ann.agent("link", "send", bob.address, "Which port?");
  await map.arrow(ann, bob, "Confirm, 2 messages in the last hour, 2 on the way").waitFor();
  await map.card(bob).getByText("Drop the <b>table</b>").waitFor();
  await map.button("1 more for you").click();
  await map.inspector.getByText("Which port?").waitFor();
  await audit(page, "a card with messages, and its panel");
  await page.keyboard.press("Escape");
  await map.card(bob).getByRole("button", { name: "Reject" }).click();
  await map.card(bob).getByText("Which port?").waitFor();
  await map.card(bob).getByRole("button", { name: "Submit" }).click();
  await map.card(bob).getByText("owes 1").waitFor();
  await map.card(ann).getByText("awaits 1").waitFor();
  expect(await bob.prompts()).toEqual([expect.stringContaining("Which port?")]);
  expect(await ann.agent("link", "status", first.id)).toMatchObject({ state: "cancelled" });

  const permission = (name: string) => map.inspector.getByRole("checkbox", { name });
  const consent = page.getByRole("dialog", { name: "Allow read access?" });
  const read = async () =>
    (await ann.run(`tieline-agent link read ${bob.address} --screen`)).status;
  await map.arrow(ann, bob).click();
  await permission("Read the screen").click();
  await consent.getByText(/vendor/).waitFor();
  await audit(page, "the consent dialog");
  await consent.getByRole("button", { name: "Cancel" }).click();
  await permission("Share artifacts").click();
  await expect.poll(link).toMatchObject({ permissions: ["send", "ask", "share-artifact"] });
  expect(await read()).toBe(1);

  await permission("Read the screen").click();
  await consent.getByRole("button", { name: "Allow" }).click();
  await map.inspector.getByRole("checkbox", { name: "Read the screen", checked: true }).waitFor();
  expect(await read()).toBe(0);

  // Both in one instant, before the page has heard of the first.
  await permission("Read the screen")
    .or(permission("Share artifacts"))
    .evaluateAll((boxes: HTMLElement[]) => boxes.reverse().forEach((box) => box.click()));
  await expect.poll(link).toMatchObject({ mode: "confirm", permissions: ["send", "ask"] });
  expect(await read()).toBe(1);

  await map.button("Unlink").click();
  await map.arrow(ann, bob).waitFor({ state: "detached" });
  await map.inspector.waitFor({ state: "detached" });
  expect(await link()).toBeUndefined();
});

test("requested and quarantined links show so, and are settled on the map", async ({
  world,
  openPage,
  allowError,
}) => {
  await world.set("links.auto_approve", "false");
  const ann = await world.fake("shop", "ann");
  const bob = await world.fake("shop", "bob");
  const page = await openPage({ colorScheme: "light" });
  const map = await openMap(page);

  await ann.agent("link", "request", "bob", "--for", "send");
  // On the line, just before the card that it points at.
  await map.arrow(ann, bob, "Requested").waitFor();
  const line = await boxOf(map.root.locator("g[data-look]"));
  await page.mouse.click(line.x + line.width / 2, line.y + line.height - 6);
  await map.inspector.waitFor();
  expect(await map.inspector.getByRole("radio", { name: "Confirm" }).isDisabled()).toBe(true);
  await audit(page, "a requested link");
  await map.button("Close").click();
  await map.card(bob).getByRole("button", { name: "Approve" }).click();
  await map.arrow(ann, bob, "Auto").waitFor();

  await world.tieline("restart", "bob");
  await world.findFake("bob");
  await map.arrow(ann, bob, "Quarantined").click();
  await map.inspector
    .getByText((await linkBetween(world, ann, bob))?.reason?.text ?? "?")
    .waitFor();
  await audit(page, "a quarantined link");
  await map.button("Relink").click();
  await map.arrow(ann, bob, "Auto").waitFor();

  allowError(HUB_AWAY);
  await world.tieline("down");
  await expect.poll(() => map.button("Unlink").isDisabled()).toBe(true);
  expect(await map.card(bob).isVisible()).toBe(true);
});

test("cards stay where they are put, and the keyboard does all that the pointer does", async ({
  world,
  page,
  openPage,
}) => {
  const ann = await world.fake("shop", "ann");
  const bob = await world.fake("shop", "bob");
  const map = await openMap(page);
  const keys = async (...all: string[]) => {
    for (const key of all) await page.keyboard.press(key);
  };
  const focused = () => page.evaluate(() => document.activeElement?.ariaLabel);
  await map.card(bob).waitFor();
  const automatic = await map.place(bob);

  await drag(map.card(bob).getByRole("heading"), { x: 1200, y: 700 });
  const dragged = await map.place(bob);
  expect([dragged === automatic, await map.inspector.count()]).toEqual([false, 0]);
  const other = await openMap(await openPage());
  await expect.poll(() => other.place(bob)).toBe(dragged);

  await map.root.focus();
  await keys("Tab");
  expect(await focused()).toBe(ann.address);
  await keys("ArrowRight", "Shift+ArrowUp", "Shift+ArrowUp");
  const moved = await map.place(bob);
  expect(moved).not.toBe(dragged);
  await expect.poll(() => other.place(bob)).toBe(moved);

  await keys("Enter", "Tab", "Tab", "Tab", "Enter");
  await page.getByRole("menuitem", { name: ann.address }).waitFor();
  await keys("Enter");
  await expect.poll(focused).toBe(`Link from ${bob.address} to ${ann.address}`);
  await keys("Tab", "Tab", "ArrowDown");
  await map.arrow(bob, ann, "Confirm").waitFor();
  await keys("Escape");
  await expect.poll(focused).toBe(bob.address);
  await keys("Enter", "Tab", "Tab", "Tab", "Enter");
  await expect.poll(focused).toBe(`Link from ${bob.address} to ${ann.address}`);
  await keys("Escape");

  await map.button("Lay out automatically").click();
  await expect.poll(() => other.place(bob)).toBe(automatic);
  const width = async () => (await map.card(bob).boundingBox())?.width;
  const fitted = (await width()) ?? NaN;
  await map.button("Zoom in").click();
  await expect.poll(width).toBeGreaterThan(fitted);
  await map.button("Fit to the window").click();
  await expect.poll(width).toBe(fitted);
  await map.button("Zoom out").click();
  await expect.poll(width).toBeLessThan(fitted);

  await map.card(ann).getByRole("heading").click();
  await map.button("Go to the terminal").click();
  await map.root.waitFor({ state: "detached" });
});
