import type { Locator } from "playwright-core";

import { expect, test } from "../support";
import { fileIn, recorder, recording, Screen, script } from "./screen";

const colourOf = (element: Locator) => element.evaluate((it) => getComputedStyle(it).color);

test("true colour is kept while it can be read, and the palette follows the theme", async ({
  world,
  openPage,
}) => {
  const { screen, page } = await recorder(
    world,
    openPage,
    String.raw`\e[38;2;201;202;203mexact\e[31mred\e[m`,
  );
  const red = () => colourOf(screen.rows.getByText("red", { exact: true }));
  const inTheDark = await red();
  const exact = () => colourOf(screen.rows.getByText("exact"));
  await expect.poll(exact).toBe("rgb(201, 202, 203)");
  await page.emulateMedia({ colorScheme: "light" });
  await expect.poll(red).not.toBe(inTheDark);
  await expect.poll(async () => parseInt((await exact()).slice("rgb(".length))).toBeLessThan(128);
});

test("text takes the columns that the keeper gives it", async ({ world, openPage }) => {
  const samples = [
    "語",
    "😀",
    "👩‍👩‍👧‍👦",
    "🇯🇵",
    "👍🏽",
    "❤️",
    "ℹ️",
    "1️⃣",
    "e\u0301",
    "⏺",
    "✻",
    "✳",
    "⚠",
    "✅",
    "🫩",
    "ｶﾞ",
    "한",
    "कि",
    "a\u200b",
  ];
  const measure = String.raw`printf '%s\e[6n' "$text"; read -rdR at; echo "$at" | cut -d';' -f2 >>columns`;
  const print = String.raw`for text in ${samples.join(" ")}; do ${measure}; printf '\e[31m|\e[m\n'; done`;
  await script(
    world,
    String.raw`stty -echo; printf '\e[31m|\e[m\na\e[31m|\e[m\n'; read; ${print}; echo done; cat`,
  );
  const screen = await Screen.live(await openPage(), "probe");
  await screen.shows("a|");
  await screen.press("Enter");
  await screen.shows("done");
  const told = (await fileIn(world, "columns")()).trim().split(/\s+/).map(Number);
  const drawn = async () => {
    const bars = screen.rows.getByText("|", { exact: true });
    const [first = 0, second = 0, ...rest] = await bars.evaluateAll((all) =>
      all.map((bar) => bar.getBoundingClientRect().x),
    );
    return rest.map((x, index) => [samples[index], Math.round((x - first) / (second - first)) + 1]);
  };
  const expected = told.map((column, index) => [samples[index], column]);
  await expect.poll(drawn).toEqual(expected);
  await screen.page.reload();
  await screen.shows("done");
  await expect.poll(drawn).toEqual(expected);
});

test("a query gets one answer with two tabs open, in the page's colours", async ({
  world,
  openPage,
}) => {
  const queries = String.raw`\e[H\e[6n\e]11;?\a\e[?996n\xc2\x9b5n`;
  await script(world, `stty raw -echo; read -rn1; ${recording(queries)}`);
  const first = await Screen.live(await openPage({ colorScheme: "light" }), "probe");
  const second = await Screen.live(await openPage(), "probe");
  await first.press("x");
  for (const screen of [first, second]) await screen.shows("ready");
  await first.press("1");
  const answers = "\x1b[1;1R\x1b]11;rgb:ffff/ffff/ffff\x07\x1b[?997;2n";
  await expect.poll(fileIn(world, "sent")).toBe(`${answers}1`);
  await second.press("2");
  await expect.poll(fileIn(world, "sent")).toBe(`${answers}12`);
});

test("a program that asks to is told of a new theme", async ({ world, openPage }) => {
  const { page, sent } = await recorder(world, openPage, String.raw`\e[?2031h`);
  await page.emulateMedia({ colorScheme: "light" });
  await expect.poll(sent).toBe("\x1b[?997;2n");
});

test("clicks and the wheel reach a program that asks for them", async ({ world, openPage }) => {
  const { screen, page, sent } = await recorder(
    world,
    openPage,
    String.raw`\e[?1000;1006h\e[5;9H\e[1m@\e[m`,
  );
  const { x, y } = await screen.boxOf("@");
  await page.mouse.click(x + 3, y + 5);
  await page.mouse.wheel(0, 120);
  await expect.poll(sent).toContain("\x1b[<0;9;5M\x1b[<0;9;5m\x1b[<65;9;5M");
});

test("a selection is copied, also from a program that takes the mouse", async ({
  world,
  openPage,
}) => {
  const { screen, page } = await recorder(
    world,
    openPage,
    String.raw`\e[?1000h\e[1mtake 語 this\e[m `,
  );
  const [start, end] = [await screen.boxOf("take"), await screen.boxOf("this")];
  await page.keyboard.down("Shift");
  await page.mouse.move(start.x + 1, start.y + 5);
  await page.mouse.down();
  await page.mouse.move(end.x + end.width, end.y + 5);
  await page.mouse.up();
  await page.keyboard.up("Shift");
  await screen.press("Control+Shift+C");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("take 語 this");
});

test("a program may copy only while the person is in its terminal", async ({ world, openPage }) => {
  const copy = (text: string) =>
    String.raw`printf '\e]52;c;${Buffer.from(text).toString("base64")}\a'`;
  await script(
    world,
    `mkfifo cue; echo ready; read; ${copy("één")}; read <cue; ${copy("two")}; echo done; cat`,
  );
  const screen = await Screen.live(await openPage(), "probe");
  const clipboard = () => screen.page.evaluate(() => navigator.clipboard.readText());
  await screen.shows("ready");
  await screen.press("Enter");
  await expect.poll(clipboard).toBe("één");
  await screen.press("Shift+Escape");
  await world.run("sh", ["-c", "echo >cue"], { folder: await world.project("shop") });
  await screen.shows("done");
  await expect.poll(clipboard).toBe("één");
});

test("web links open apart from the page, and no other kind does", async ({ world, openPage }) => {
  const link = (address: string, text: string) => String.raw`\e]8;;${address}\a${text}\e]8;;\a\r\n`;
  const links =
    link("javascript:alert(1)", "script") +
    link("file:///notes", "file") +
    link(`${world.origin}/a`, "named");
  const { screen, page } = await recorder(
    world,
    openPage,
    String.raw`${links}${world.origin}/b\r\n`,
  );
  const opened: unknown[] = [];
  await page.exposeFunction("open", (...call: unknown[]) => opened.push(call));
  await page.keyboard.down("ControlOrMeta");
  for (const text of ["script", "file", "named", "/b"]) {
    const { x, y } = await screen.boxOf(text);
    await page.mouse.move(x + 12, y + 6);
    if (["named", "/b"].includes(text))
      await screen.root.getByTitle(text === "/b" ? "/b" : "/a").waitFor();
    await page.mouse.click(x + 12, y + 6);
  }
  const safely = (address: string) => [world.origin + address, "_blank", "noopener,noreferrer"];
  await expect.poll(() => opened).toEqual([safely("/a"), safely("/b")]);
});

test("search reaches as far back as history is kept", async ({ world, openPage }) => {
  await world.set("retention.history_lines", "12000");
  await script(world, "echo old needle; seq 11990; echo new needle; cat");
  const screen = await Screen.live(await openPage(), "probe");
  await screen.shows("new needle");
  await screen.press("Control+Shift+F");
  const bar = screen.root.getByRole("search");
  await bar.getByRole("textbox").fill("needle");
  await bar.getByText("2 of 2").waitFor();
  await screen.page.keyboard.press("Enter");
  await screen.shows("old needle");
  await bar.getByRole("textbox").fill("thread");
  await bar.getByText("No results").waitFor();
  await screen.page.keyboard.press("Escape");
  await bar.waitFor({ state: "detached" });
  expect(await screen.input.evaluate((input) => input === document.activeElement)).toBe(true);
});

test("agents' symbols need no font of the system, and keep their row in line", async ({
  world,
  openPage,
  allowError,
}) => {
  const [symbols, letters] = ["⌕⎇⎿⏵⏸⏺⬝", "abcdefg"];
  const row = (start: string, end: string) => String.raw`${start}\e[1m${end}\e[m\r\n`;
  const { screen, page } = await recorder(
    world,
    openPage,
    row(symbols, "upper") + row(letters, "lower"),
  );
  const [upper, lower] = [await screen.boxOf("upper"), await screen.boxOf("lower")];
  expect(Math.abs(upper.x - lower.x)).toBeLessThan(1);

  // The inspector fetches each style sheet again, from the hub, which has only its own.
  if (process.env.TIELINE_PAGE) allowError(/Refused to apply style/);
  const browser = await page.context().newCDPSession(page);
  await browser.send("DOM.enable");
  await browser.send("CSS.enable");
  const fontsOfFirstRow = async () => {
    const { root } = await browser.send("DOM.getDocument");
    const first = { nodeId: root.nodeId, selector: ".xterm-rows > div" };
    const { nodeId } = await browser.send("DOM.querySelector", first);
    const { fonts } = await browser.send("CSS.getPlatformFontsForNode", { nodeId });
    return fonts.map((font) => (font.isCustomFont ? "the page's" : font.familyName));
  };
  await expect.poll(async () => new Set(await fontsOfFirstRow())).toEqual(new Set(["the page's"]));
});

test("a GPU is used where there is one, and the DOM once it is lost", async ({ world, page }) => {
  await script(world, recording());
  await page.addInitScript(() => {
    // The test's browser draws WebGL in software, which the page would turn down.
    const disguise = <T extends object>(
      owner: T,
      name: keyof T,
      apply: ProxyHandler<() => unknown>["apply"],
    ) => Object.assign(owner, { [name]: new Proxy(owner[name] as () => unknown, { apply }) });
    disguise(
      HTMLCanvasElement.prototype,
      "getContext",
      (real, canvas, [kind]: unknown[]): unknown => Reflect.apply(real, canvas, [kind]),
    );
    disguise(WebGL2RenderingContext.prototype, "getParameter", (real, gl, names) => {
      const value: unknown = Reflect.apply(real, gl, names);
      return typeof value === "string" ? value.replace(/swiftshader|llvmpipe/gi, "GPU") : value;
    });
  });
  await page.reload();
  const screen = await Screen.live(page, "probe");
  await expect.poll(() => screen.rows.count()).toBe(0);
  await screen.root.locator("canvas").evaluateAll((all: HTMLCanvasElement[]) => {
    for (const canvas of all)
      canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context")?.loseContext();
  });
  await screen.shows("ready");
});
