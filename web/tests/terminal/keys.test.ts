import { readFile, stat } from "node:fs/promises";

import { expect, test } from "../support";
import { fileIn, layOut, PROJECT, recorder, Screen, script } from "./screen";

const PASTE_MODE = String.raw`\e[?2004h`;

test.for([
  ["no protocol", "", "\n\x03\x1b[Za\r"],
  ["kitty keys", String.raw`\e[>1u`, "\x1b[13;2u\x1b[99;5u\x1b[9;2ua\r"],
  ["kitty keys that were popped", String.raw`\e[>1u\e[<u`, "\n\x03\x1b[Za\r"],
  ["kitty keys on the other screen", String.raw`\e[>1u\e[?1049h`, "\n\x03\x1b[Za\r"],
  ["modifyOtherKeys", String.raw`\e[>4;2m`, "\x1b[27;2;13~\x1b[27;5;99~\x1b[Za\r"],
] as const)(
  "keys are sent as a program with %s expects",
  async ([, modes, keys], { world, openPage }) => {
    const { screen, sent } = await recorder(world, openPage, modes);
    await screen.press("Shift+Enter", "Control+c", "Shift+Tab", "a", "Enter");
    await expect.poll(sent).toBe(keys);
  },
);

test.for(["claude", "codex"] as const)(
  "Shift+Enter is a new line in the composer of %s",
  async (kind, { world, openPage }) => {
    const agent = await world.real(kind, PROJECT);
    await layOut(world, agent);
    const screen = await Screen.live(await openPage(), kind);
    await screen.press("o", "n", "e");
    await screen.shows("one");
    await screen.press("Shift+Enter", "t", "w", "o");
    await expect.poll(screen.text).toMatch(/one\n +two/);
    // Codex takes an Enter in a burst of keys for part of a paste. The hub sees a draft only later.
    await world.waitForState(agent.id, "draft");
    await screen.press("End", "Enter");
    await agent.model.waitForPrompt("one\ntwo");
  },
);

test("an input method sends its text once, and not the Enter that confirms it", async ({
  world,
  openPage,
}) => {
  const { screen, page, sent } = await recorder(world, openPage, String.raw`\e[>1u`);
  await screen.input.focus();
  const browser = await page.context().newCDPSession(page);
  await browser.send("Input.imeSetComposition", {
    text: "にほん",
    selectionStart: 3,
    selectionEnd: 3,
  });
  await browser.send("Input.insertText", { text: "日本" });
  await expect.poll(sent).toBe("日本");
  // Safari's order of events.
  const enter = { key: "Enter", code: "Enter", windowsVirtualKeyCode: 229 };
  await browser.send("Input.dispatchKeyEvent", { type: "rawKeyDown", ...enter });
  await browser.send("Input.dispatchKeyEvent", { type: "keyUp", ...enter });
  await screen.press("!");
  await expect.poll(sent).toBe("日本!");
});

test("a paste is bracketed, and cannot end its own brackets", async ({ world, openPage }) => {
  const { screen, page, sent } = await recorder(world, openPage, PASTE_MODE);
  await page.evaluate(() => navigator.clipboard.writeText("één\n\x1b[201~two"));
  await screen.press("ControlOrMeta+Shift+V");
  await expect.poll(sent).toBe("\x1b[200~één\r[201~two\x1b[201~");
});

test("a paste of many frames arrives whole", async ({ world, openPage }) => {
  const { screen, page, sent } = await recorder(world, openPage);
  const text = "語0123456789".repeat(50_000);
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await screen.press("ControlOrMeta+Shift+V");
  await expect.poll(async () => (await sent()) === text).toBe(true);
});

test.for(["paste", "drop"] as const)(
  "a file given by %s is saved privately, and its path is pasted",
  async (way, { world, openPage }) => {
    const { screen, sent } = await recorder(world, openPage, PASTE_MODE);
    await screen.input.evaluate((input, type) => {
      const data = new DataTransfer();
      data.items.add(new File(["pixels"], "my shot.png", { type: "image/png" }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      input.dispatchEvent(
        type === "paste" ? new ClipboardEvent(type, init) : new DragEvent(type, init),
      );
    }, way);
    await expect.poll(sent).toContain("shot.png \x1b[201~");
    const file = (await sent())
      .slice("\x1b[200~".length, -" \x1b[201~".length)
      .replaceAll("\\", "");
    expect(await readFile(file, "utf8")).toBe("pixels");
    expect((await stat(file)).mode & 0o077).toBe(0);
  },
);

test("the page's shortcuts and the way out never reach the program", async ({
  world,
  openPage,
}) => {
  const { screen, page, sent } = await recorder(world, openPage, String.raw`\e[>7u`);
  await screen.press("Control+Shift+F");
  await page.getByRole("textbox", { name: "Find in terminal" }).press("Escape");
  const isInside = () => screen.root.evaluate((root) => root.contains(document.activeElement));
  for (const onward of ["Tab", "Shift+Tab"]) {
    await screen.press("Shift+Escape");
    await page.keyboard.press(onward);
    await expect.poll(isInside).toBe(false);
  }
  await screen.press("Shift+Escape");
  await page.keyboard.press("Enter");
  await page.keyboard.press("a");
  await expect.poll(sent).toBe("a\x1b[97;1:3u");
});

test("Ctrl-Z in a program with no shell behind it leaves it running", async ({
  world,
  openPage,
}) => {
  await script(
    world,
    "stty raw -echo; printf ready; dd count=1 >key 2>&1; kill -STOP $$; echo resumed >after; cat",
  );
  const screen = await Screen.live(await openPage(), "probe");
  await screen.shows("ready");
  await screen.press("Control+z");
  await expect.poll(fileIn(world, "after")).toBe("resumed\n");
});
