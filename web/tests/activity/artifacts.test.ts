import { writeFile } from "node:fs/promises";
import path from "node:path";

import { expect, test } from "../support";
import { audit } from "../support/audit";
import { download } from "../support/looking";
import { openActivity } from "./activity";

test("a shared file is previewed as pixels or as text, and downloads whole", async ({
  world,
  page,
}) => {
  const ann = await world.fake("shop", "ann");
  await world.fake("api", "bob");
  await world.tieline("connect", "ann", "bob", "--for", "share-artifact");
  const { line, conversation } = await openActivity(page);
  const figure = conversation.getByRole("figure");
  const preview = figure.getByRole("button", { name: "Preview" });

  async function share(name: string, content: string | Buffer) {
    await writeFile(path.join(await world.project("shop"), name), content);
    await ann.agent("link", "share", "api/bob", name);
    await line(name).first().click();
    await figure.getByText(name).waitFor();
  }

  const markup = {
    "page.html": "<!doctype html><h1>Hello</h1><img src=nowhere.png>",
    "logo.png": '<svg xmlns="http://www.w3.org/2000/svg"><circle r="9"/></svg>',
  };
  for (const [name, text] of Object.entries(markup)) {
    await share(name, text);
    await preview.click();
    expect(await figure.getByRole("group", { name }).textContent()).toBe(text);
    expect(await figure.locator("h1, img, iframe, circle[r='9']").count()).toBe(0);
  }

  await share("fix.patch", "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new\n");
  await preview.click();
  expect(await figure.locator("[data-line=added]").textContent()).toBe("+new\n");
  await audit(page, "a diff");

  await share("shot.txt", await page.screenshot({ clip: { x: 0, y: 0, width: 64, height: 32 } }));
  await preview.click();
  const image = figure.getByRole("img", { name: "shot.txt" });
  await expect.poll(() => image.evaluate((it: HTMLImageElement) => it.naturalWidth)).toBe(64);
  await figure.getByRole("button", { name: "Hide" }).click();
  await image.waitFor({ state: "detached" });

  const log = `${"one line of many\n".repeat(100_000)}the end\n`;
  await share("long.log", log);
  await preview.click();
  await figure.getByText("This is the start").waitFor();
  expect(await figure.textContent()).not.toContain("the end");
  const file = await download(figure.getByRole("button", { name: "Download" }));
  expect([file.name, String(file.bytes) === log]).toEqual(["long.log", true]);

  const bytes = Buffer.from([0, 255, 1, 254]);
  await share("core.bin", bytes);
  expect(await preview.count()).toBe(0);
  expect((await download(figure.getByRole("button", { name: "Download" }))).bytes).toEqual(bytes);
});
