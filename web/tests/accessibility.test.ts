import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";

import { openControl } from "./control/control";
import { inputOn } from "./input/input";
import { openSection } from "./settings/settings";
import { test } from "./support";
import { auditThemes } from "./support/audit";
import { layOut, PROJECT, Screen } from "./terminal/screen";
import { messageIn, openView } from "./views/views";

test("axe finds nothing serious on the first-run screen and in the folder chooser", async ({
  world,
  openPage,
}) => {
  await mkdir(path.join(world.home, "code"));
  const page = await openPage();
  await page.getByRole("region", { name: "Guide" }).waitFor();
  await auditThemes(page, "the first-run screen");

  await page.getByRole("button", { name: "Choose a folder" }).click();
  await page.getByRole("option", { name: "code" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await auditThemes(page, "the folder chooser");
});

test("axe finds nothing serious in the workspace, the picker and the palette", async ({
  world,
  openPage,
}) => {
  const ann = await world.fake(PROJECT, "ann");
  const bob = await world.fake("api", "bob");
  const cat = await world.fake("api", "cat");
  await cat.openDialog("Delete the database?");
  await world.set("layout.auto", "false");
  await layOut(world, ann, bob);
  const page = await openPage();
  await Screen.live(page, "bob");
  await auditThemes(page, "the workspace");

  const input = inputOn(page);
  await input.openFor("ann");
  await input.mention("bob");
  await input.mention("cat");
  await input.send("Which port?");
  await bob.reply("Which port?", "8080");
  await input.receipts.getByText("Answered", { exact: true }).waitFor();
  await bob.work();
  await input.mention("bob");
  await auditThemes(page, "Agent Input with receipts");

  await input.type("@");
  await input.picker.waitFor();
  await auditThemes(page, "the picker");
  await input.press("Shift+Tab");
  await input.picker.getByRole("option", { name: "fake-plain" }).waitFor();
  await auditThemes(page, "the picker's agents");

  await page.getByRole("button", { name: /^Commands/ }).click();
  await page.getByRole("dialog", { name: "Command palette" }).waitFor();
  await auditThemes(page, "the palette");
});

test("axe finds nothing serious in the views of a busy team", async ({ world, openPage }) => {
  await world.set("layout.auto", "false");
  await world.set("roles.review.agent", "fake-agent");
  const [ann, bob, cat, dan] = await Promise.all([
    world.fake("shop", "ann"),
    world.fake("shop", "bob"),
    world.fake("api", "cat"),
    world.fake("shop", "dan"),
  ]);
  const answered = await ann.agent("link", "send", bob.address, "Which port?");
  await bob.reply("Which port?", "8080");
  await ann.agent("link", "send", dan.address, "Is it done?");
  await world.tieline("close", dan.id);
  await cat.openDialog("Delete the database?");
  await ann.agent("link", "send", cat.address, "Which table?");
  await ann.agent("link", "delegate", "review", "Is it safe?", "--new");
  await bob.agent("link", "request", cat.address, "--for", "read-transcript");
  await world.tieline("connect", ann.address, bob.address, "--mode", "confirm");
  await writeFile(
    `${await world.project("shop")}/port.diff`,
    "--- a/port\n+++ b/port\n@@ -1 +1 @@\n-80\n+8080\n",
  );
  const shared = await ann.agent("link", "share", bob.address, "port.diff");

  const page = await openPage();
  const map = await openView(page, "Team Map");
  await messageIn(map, shared.id).waitFor();
  await auditThemes(page, "the Team Map");
  await map.getByRole("group", { name: bob.address, exact: true }).press("Enter");
  await page.getByRole("dialog", { name: bob.address }).waitFor();
  await auditThemes(page, "a card's details");
  await page.keyboard.press("Escape");

  const activity = await openView(page, "Activity");
  await messageIn(activity, shared.id).waitFor();
  await auditThemes(page, "Activity");
  await page.goto(`${world.origin}/#/activity/${answered.id}`);
  await activity.getByRole("button", { name: "Export" }).waitFor();
  await auditThemes(page, "a conversation");

  const settings = await openView(page, "Settings");
  await messageIn(settings, shared.id).getByRole("button", { name: "Preview" }).click();
  await settings.getByText("+8080").waitFor();
  await auditThemes(page, "Settings");
  await (
    await openSection(page, "Diagnosis & Autopilot")
  )
    .getByRole("button", { name: "Run diagnosis" })
    .click();
  await settings
    .getByRole("group", { name: "shop/ann to shop/bob", exact: true })
    .getByRole("button", { name: "Edit" })
    .click();
  await settings.getByRole("group", { name: "Troubles" }).waitFor();
  await auditThemes(page, "Orchestration");
  await settings.getByRole("button", { name: "Bug report" }).first().click();
  await page.getByRole("button", { name: "Save", disabled: false }).waitFor();
  await auditThemes(page, "a bug report");
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: "Terminals" }).click();
  await messageIn((await openControl(page)).panel, shared.id).waitFor();
  await auditThemes(page, "Mission Control");
});
