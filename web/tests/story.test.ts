import type { Page } from "playwright-core";

import { inputOn } from "./input/input";
import { expect, test } from "./support";
import { Screen } from "./terminal/screen";
import { workspaceOn } from "./workspace/workspace";

const QUESTION = "Which port does the API listen on?";
const ANSWER = "Port 8417, as set in config/dev.toml";

async function openAgent(page: Page, folder: string, project: string, agent: string) {
  await page.getByRole("button", { name: "Add project" }).click();
  await page.getByLabel("Folder", { exact: true }).fill(folder);
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await page.getByRole("button", { name: `Start a terminal in ${project}` }).click();
  await page.getByRole("menuitem", { name: agent }).click();
}

test("the person asks Codex from Claude Code's terminal, across projects", async ({
  world,
  page,
}) => {
  const ui = workspaceOn(page);
  const claude = await world.signIn("claude", "storefront");
  const codex = await world.signIn("codex", "api");
  const thinking = await codex.when(QUESTION, { reply: ANSWER, held: true });
  await claude.when(ANSWER, { say: "Then I will use that port." });

  await openAgent(page, await world.project("api"), "api", "Codex");
  await page.getByRole("button", { name: "codex, Idle" }).waitFor();
  await openAgent(page, await world.project("storefront"), "storefront", "Claude Code");
  await page.getByRole("button", { name: "claude, Idle" }).waitFor();
  await ui.shows("claude");

  const input = inputOn(page);
  const options = input.picker.getByRole("option");
  await input.openFor("claude");
  await input.type("@");
  await expect.poll(() => options.count()).toBe(2);
  await input.type("api");
  await expect.poll(() => options.allTextContents()).toEqual([expect.stringContaining("codex")]);
  await input.press("Enter");
  await expect
    .poll(input.route)
    .toBe("Request to api/codex. The answer comes back to this terminal.");
  await input.send(QUESTION);

  await ui.shows("claude", "codex", null, null);
  await input.receipts.getByText("Delivered", { exact: true }).waitFor();
  await codex.waitForPrompt(QUESTION);
  await new Screen(page, "codex").shows("Working");

  await thinking.release();
  await input.receipts.getByText("Answered", { exact: true }).waitFor();
  await input.receipts.getByText(ANSWER).waitFor();
  expect(await claude.waitForPrompt(ANSWER)).toContain(QUESTION);
  await new Screen(page, "claude").shows("Then I will use that port.");

  await ui.shows("claude");
  expect(await input.editor.evaluate((editor) => editor === document.activeElement)).toBe(true);
  expect((await codex.prompts()).filter((prompt) => prompt.includes(QUESTION))).toHaveLength(1);
  expect((await claude.prompts()).filter((prompt) => prompt.includes(ANSWER))).toHaveLength(1);
  expect(await world.terminals()).toHaveLength(2);
});
