import { expect, test } from "../support";
import { onPath } from "../support/chromium";
import { fileIn, Screen, script } from "./screen";

test.skipIf(!onPath("vim"))("vim edits a file, across a reload", async ({ world, openPage }) => {
  await script(world, "echo before; vim --clean notes.txt; echo after; cat");
  const page = await openPage();
  const screen = await Screen.live(page, "probe");
  await screen.shows("~\n~");
  await screen.press("i");
  await screen.run("日本語 one");
  await screen.press("t", "w", "o", "ArrowUp", "End", "!");
  await screen.shows("日本語 one!\ntwo");

  await page.reload();
  await screen.is("live");
  await screen.shows("-- INSERT --");
  await screen.press("Escape");
  await expect.poll(screen.text).not.toContain("-- INSERT --");
  await screen.run(":wq");
  await screen.shows("before\nafter");
  expect(await fileIn(world, "notes.txt")()).toBe("日本語 one!\ntwo\n");
});

test.skipIf(!onPath("less"))("less pages and searches", async ({ world, openPage }) => {
  await script(world, "echo before; seq -f 'line %g' 500 | less; echo after; cat");
  const screen = await Screen.live(await openPage(), "probe");
  const top = async () => (await screen.lines())[0];
  await screen.run("/line 321");
  await expect.poll(top).toBe("line 321");
  await screen.press("ArrowDown");
  await expect.poll(top).toBe("line 322");
  await screen.press("q");
  await screen.shows("before\nafter");
});
