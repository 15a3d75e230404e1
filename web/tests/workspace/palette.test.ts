import { inputOn } from "../input/input";
import { expect, test } from "../support";
import { recorder } from "../terminal/screen";
import { workspaceOn } from "./workspace";

test("the palette goes to terminals, lays them out and hands the keyboard back", async ({
  world,
  page,
}) => {
  const ui = workspaceOn(page);
  await world.start("shop", "one");
  await world.start("api", "two");
  await ui.row("two").waitFor();
  await ui.command("TWO api");
  await ui.hasKeyboard("two");
  await ui.command("add a pane");
  await ui.command("show one");
  await ui.shows("two", "one");
  await page.keyboard.press("Control+Shift+BracketRight");
  await ui.hasKeyboard("two");

  await ui.command("rename");
  await page.getByRole("dialog", { name: "Rename two" }).waitFor();
  await page.keyboard.press("Escape");
  await ui.hasKeyboard("two");

  await ui.command("no such thing");
  await page.getByText("Nothing matches.").waitFor();
});

test("shortcuts are shown in the palette and never reach the program", async ({
  world,
  openPage,
}) => {
  const { page, sent } = await recorder(world, openPage);
  const ui = workspaceOn(page);
  await ui.hasKeyboard("probe");
  await page.keyboard.press("Control+Shift+K");
  expect(
    await page
      .getByRole("option", { name: "Open Agent Input" })
      .locator("kbd kbd")
      .allTextContents(),
  ).toEqual(["Ctrl", "Shift", "L"]);
  await page.keyboard.press("Escape");
  await ui.hasKeyboard("probe");

  await page.keyboard.press("Control+Shift+L");
  await inputOn(page).editor.and(page.locator(":focus")).waitFor();
  await page.keyboard.press("Control+Shift+L");
  await page.keyboard.press("Control+Shift+B");
  await ui.sidebar.waitFor({ state: "detached" });
  for (const key of ["Control+k", "Control+l", "Control+b"]) await page.keyboard.press(key);
  await expect.poll(sent).toBe("\x0b\x0c\x02");
});

test("the theme follows the system until the person chooses, and the choice is kept", async ({
  page,
}) => {
  const ui = workspaceOn(page);
  const looks = (scheme: string) =>
    expect
      .poll(() => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme))
      .toBe(scheme);
  await looks("dark");
  await page.emulateMedia({ colorScheme: "light" });
  await looks("light");
  await ui.command("theme dark");
  await page.reload();
  await looks("dark");
  await ui.command("theme system");
  await looks("light");
});
