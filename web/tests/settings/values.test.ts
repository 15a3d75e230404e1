import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";

import { expect, test } from "../support";
import { HUB_AWAY } from "../support/calls";
import { shows } from "../support/looking";
import { openView } from "../views/views";
import { causeOf, choose, description, enter, openSection, saved } from "./settings";

test("each switch and number changes its setting, follows the hub, and shows a refusal", async ({
  world,
  page,
  allowError,
}) => {
  const view = await openView(page, "Settings");
  const toggle = (name: string) => view.getByRole("switch", { name });
  await view.getByText("No message is waiting.").waitFor();
  await toggle("Desktop notifications").waitFor();
  await toggle("Auto layout").press("Space");
  await saved(world, "layout.auto").toBe(false);
  await world.set("layout.auto", "true");
  await expect.poll(() => toggle("Auto layout").isChecked()).toBe(true);

  await view.getByRole("link", { name: "Orchestration" }).click();
  await expect
    .poll(() => view.getByRole("heading", { level: 3 }).allTextContents())
    .toEqual([
      "Delegation",
      "Models",
      "Skill install",
      "Links & approvals",
      "Diagnosis & Autopilot",
    ]);
  for (const [name, key, after] of [
    ["Auto-approve agent link requests", "links.auto_approve", false],
    ["Send a printed answer", "autopilot.send_printed", false],
    ["Nudge an agent", "autopilot.nudge", false],
    ["Tell the asker", "autopilot.tell_asker", false],
    ["Relink a terminal", "autopilot.relink", true],
  ] as const) {
    await toggle(name).press("Space");
    await saved(world, key).toBe(after);
  }
  for (const [name, key] of [
    ["Helpers at once", "delegation.at_once"],
    ["Loop guard messages", "loop_guard.messages"],
    ["Loop guard minutes", "loop_guard.minutes"],
    ["Idle seconds", "autopilot.idle_seconds"],
  ] as const) {
    await enter(view.getByRole("textbox", { name }), "7");
    await saved(world, key).toBe(7);
  }

  await view.getByRole("link", { name: "Retention" }).click();
  for (const [name, key] of [
    ["Lines of history", "history_lines"],
    ["Messages", "message_days"],
    ["Files", "file_days"],
    ["Log", "log_days"],
  ] as const) {
    await enter(view.getByRole("textbox", { name }), "7");
    await saved(world, `retention.${key}`).toBe(7);
  }

  await view.getByRole("link", { name: "Orchestration" }).click();
  const depth = view.getByRole("textbox", { name: "Depth" });
  await depth.fill("3");
  await depth.press("Tab");
  await saved(world, "delegation.depth").toBe(3);
  await enter(depth, "deep");
  await description(depth).toContain(await causeOf(world, "delegation.depth", "deep"));
  expect(await depth.inputValue()).toBe("deep");
  await depth.press("Escape");
  await description(depth).toBe("");
  expect(await depth.inputValue()).toBe("3");

  const file = path.join(world.tielineHome, "settings.toml");
  const sound = await readFile(file, "utf8");
  await world.addSettings("[broken");
  await toggle("Nudge an agent").press("Space");
  await shows(view.getByRole("alert"), await causeOf(world, "autopilot.nudge", "true"));
  expect(await toggle("Nudge an agent").isChecked()).toBe(false);
  await writeFile(file, sound);

  allowError(HUB_AWAY);
  await world.tieline("down");
  await expect.poll(() => depth.isDisabled()).toBe(true);
  expect(await view.locator("[data-section] :is(input, button):enabled").count()).toBe(0);
  expect(await depth.inputValue()).toBe("3");
});

test("delegation, roles and models are set here, and a new agent starts with its model", async ({
  world,
  page,
}) => {
  const delegation = await openSection(page, "Delegation");
  await choose(delegation.getByRole("button", { name: "Agents may delegate" }), "Never");
  await saved(world, "delegation.allow").toBe("never");
  const codex = delegation.getByRole("button", { name: "Codex" });
  await codex.click();
  await saved(world, "delegation.kinds").toContain("claude");
  await saved(world, "delegation.kinds").not.toContain("codex");
  await codex.click();
  await saved(world, "delegation.kinds").toEqual([]);

  await delegation.getByRole("button", { name: "Add role" }).click();
  const dialog = page.getByRole("dialog", { name: "Add a role" });
  await choose(dialog.getByRole("button", { name: "Agent" }), "fake-plain");
  await enter(dialog.getByLabel("Name"), "code review");
  await shows(
    dialog.getByRole("alert"),
    await causeOf(world, "roles.code review.agent", "fake-plain"),
  );
  await enter(dialog.getByLabel("Name"), "review");
  await saved(world, "roles.review.agent").toBe("fake-plain");
  await choose(delegation.getByRole("button", { name: "Agent for review" }), "fake-agent");
  await enter(delegation.getByRole("combobox", { name: "Model for review" }), "unlisted");
  await saved(world, "roles.review.model").toBe("unlisted");
  await choose(delegation.getByRole("button", { name: "Agent for review" }), "fake-plain");
  await saved(world, "roles.review.model").toBeUndefined();
  await world.set("roles.review.model", "plain");
  await delegation.getByRole("button", { name: "Add role" }).click();
  await dialog.getByLabel("Name").fill("review");
  await choose(dialog.getByRole("button", { name: "Agent" }), "fake-agent");
  await dialog.getByRole("button", { name: "Replace" }).click();
  await saved(world, "roles.review.agent").toBe("fake-agent");
  await saved(world, "roles.review.model").toBeUndefined();
  await delegation.getByRole("button", { name: "Remove review" }).click();
  await saved(world, "roles.review.agent").toBeUndefined();
  await delegation.getByText("No roles yet.").waitFor();

  const models = await openSection(page, "Models");
  const model = models.getByRole("combobox", { name: "Model for fake-agent" });
  await models.getByRole("button", { name: "Show suggestions" }).click();
  await expect.poll(() => page.getByRole("option").allTextContents()).toEqual(["small", "large"]);
  await page.getByRole("option", { name: "large" }).click();
  await saved(world, "models.fake-agent").toBe("large");
  expect(await model.inputValue()).toBe("large");
  const { id } = await world.open("shop", { kind: "agent", name: "fake-agent" });
  await expect.poll(() => world.tieline("screen", id)).toContain("Model: large");

  await model.fill("");
  await model.press("Tab");
  await saved(world, "models.fake-agent").toBeUndefined();

  await world.addSettings("[broken");
  await enter(model, "small");
  await description(model).toContain(await causeOf(world, "models.fake-agent", "small"));
  await model.press("Escape");
  await expect.poll(() => model.inputValue()).toBe("");
});
