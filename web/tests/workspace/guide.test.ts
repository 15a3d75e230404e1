import { inputOn } from "../input/input";
import { expect, test } from "../support";
import { workspaceOn } from "./workspace";

test("the guide leads from an empty page to two linked agents", async ({ world, page }) => {
  const ui = workspaceOn(page);
  const guide = page.getByRole("region", { name: "Guide" });
  const start = async (count: number) => {
    await guide
      .getByRole("button", { name: /^Start fake/i })
      .first()
      .click();
    await expect.poll(() => world.terminals()).toHaveLength(count);
    return world.findFake((await world.terminals()).at(-1)?.id ?? "");
  };

  await ui.button("Choose a folder").click();
  await page.getByLabel("Folder", { exact: true }).fill(await world.project("shop"));
  await ui.button("Add").click();
  const first = await start(1);
  await guide.getByText("Step 3 of 4").waitFor();
  const second = await start(2);
  await ui.shows(first.name, second.name);

  await ui.row(first.name).click();
  await ui.button("Write a mention").click();
  const input = inputOn(page);
  await input.send("A prompt of my own");
  await input.receipts.waitFor();
  await expect.poll(() => guide.count()).toBe(1);

  await input.mention(second.name);
  await input.send("Which port?");
  await second.waitForPrompt("Which port?");
  await guide.waitFor({ state: "detached" });

  await second.exit(0);
  await ui.button("1 closed").waitFor();
  await expect.poll(() => guide.count()).toBe(0);
});

test("a dismissed guide stays away until the palette brings it back", async ({ page }) => {
  const ui = workspaceOn(page);
  await ui.button("Dismiss guide").click();
  await page.reload();
  await page.getByRole("heading", { name: "No projects" }).waitFor();
  await ui.command("show guide");
  await page.getByRole("region", { name: "Guide" }).waitFor();
});
