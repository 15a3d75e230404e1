import { existsSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";

import type { LinkView, PhoneView } from "../../src/hub/generated";
import { openControl } from "../control/control";
import { expect, test } from "../support";
import { Screen } from "../terminal/screen";
import { invite, keepToLoopback } from "./device";
import { blockSockets, pairedPhone, PHONE, phoneOn, tap, UNTRUSTED, tapOn } from "./handset";

/** Claude Code silently ignores keys for a dialog's first 150 ms. The rest is for a busy machine. */
const DIALOG_DEAF_MS = 1000;

test.for(["open", "blocked"])(
  "with WebSockets %s, a phone pairs, approves a message into a real agent, mentions it and answers its dialog",
  async (sockets, { world, tabs }) => {
    tabs.allow(UNTRUSTED);
    await keepToLoopback(world);
    const [ann, { model }] = await Promise.all([
      world.fake("shop", "ann"),
      world.real("claude", "shop", "claude", ["--permission-mode", "manual"]),
    ]);
    const phone = phoneOn(await tabs.open(PHONE, (await invite(world, "control")).url));
    const { page } = phone;
    if (sockets === "blocked") {
      tabs.allow(/WebSocket/);
      await blockSockets(page);
    }
    await page.getByLabel("Name of this device").fill("Pocket");
    expect(page.url()).not.toContain("pair");
    await phone.audit("pairing");
    await tap(page, "Pair");
    await page.getByText("Nothing needs you").waitFor();
    expect(await world.tieline("devices")).toContain("Pocket");

    await world.tieline("connect", "ann", "claude", "--mode", "confirm");
    const text = `${"A long line of the plan.\n".repeat(200)}The last line`;
    const { id } = await ann.agent("link", "send", "claude", text, "--no-reply");
    await tap(phone.message(id), "Show whole text");
    await phone.message(id).getByText("The last line").waitFor();
    await phone.audit("Needs you");
    await tap(phone.message(id), "Submit");
    await model.waitForPrompt("The last line");

    // The mention is begun, and the text written, by an input method.
    await model.when("承認して", { run: "touch approved" });
    await phone.openAgent("ann");
    await tapOn(phone.field);
    const devtools = await page.context().newCDPSession(page);
    const compose = (text: string) =>
      devtools.send("Input.imeSetComposition", {
        text,
        selectionStart: text.length,
        selectionEnd: text.length,
      });
    await compose("＠ｃｌ");
    await tapOn(page.getByRole("option", { name: /claude/ }));
    await compose("しょうにん");
    await devtools.send("Input.insertText", { text: "承認して" });
    await page.keyboard.press("Enter");
    expect(await phone.field.inputValue()).toBe("@shop/claude 承認して\n");
    await page.getByText("Request to shop/claude").waitFor();
    await phone.audit("an agent");
    await tap(page, "Send");
    await model.waitForPrompt("承認して");
    await expect.poll(() => phone.field.inputValue()).toBe("");

    await tap(page, "Back");
    await phone.heading("Agents").waitFor();
    await page.goBack();
    await tapOn(page.getByRole("article", { name: "Question" }).getByRole("button"));
    await (await Screen.live(page, "claude")).shows("Do you want to proceed?");
    await setTimeout(DIALOG_DEAF_MS);
    const approved = path.join(await world.project("shop"), "approved");
    expect(existsSync(approved)).toBe(false);
    await tap(phone.keys, "Enter");
    await expect.poll(() => existsSync(approved)).toBe(true);
  },
);

test("each kind of row has the computer's reason and is settled, but not by a device that only looks", async ({
  world,
  tabs,
  allowError,
}) => {
  const [ann, bob] = await Promise.all([world.fake("shop", "ann"), world.fake("shop", "bob")]);
  const asked = await ann.agent("link", "send", "bob", "Which port?");
  await world.waitForMessage(asked.id, { state: "delivered" });
  await world.tieline("connect", "bob", "ann", "--mode", "confirm");
  const held = await bob.agent("link", "send", "ann", "Drop the table", "--no-reply");
  await ann.agent("link", "request", "bob", "--for", "read-screen");
  const [desktop, phone, viewer] = [
    await tabs.open(),
    await pairedPhone(world, tabs, "control"),
    await pairedPhone(world, tabs, "view"),
  ];
  const { page } = phone;

  const { panel } = await openControl(desktop);
  const reasons = await page.locator("[data-reason]").allTextContents();
  expect(reasons.length).toBeGreaterThanOrEqual(2);
  await expect
    .poll(async () => (await panel.locator("[data-reason]").allTextContents()).toSorted())
    .toEqual(reasons.toSorted());
  await desktop.close();

  await viewer.message(held.id).waitFor();
  expect(await viewer.page.getByRole("button").allTextContents()).toEqual([]);
  await viewer.openAgent("bob");
  await (await Screen.live(viewer.page, "bob")).shows("Which port?");
  expect([await viewer.keys.count(), await viewer.field.count()]).toEqual([0, 0]);

  allowError(/WebSocket|status of 401/);
  const { devices } = JSON.parse(await world.tieline("devices", "--json")) as PhoneView;
  await world.tieline("revoke", devices.find(({ role }) => role === "view")?.id ?? "");
  await viewer.heading("This device is no longer paired").waitFor();
  expect(await viewer.page.textContent("body")).not.toContain("Which port?");
  const { code } = await invite(world, "control");
  await viewer.page.getByLabel("Code").fill("0000-0000-0000");
  await tap(viewer.page, "Pair");
  await viewer.page.getByRole("alert").getByText("wrong, used or expired").waitFor();
  await viewer.page.getByLabel("Code").fill(code.toLowerCase());
  await tap(viewer.page, "Pair");
  await tap(viewer.message(held.id), "Reject");
  await world.waitForMessage(held.id, { state: "cancelled" });
  await viewer.page.close();

  await tap(page.getByRole("article", { name: "Link request" }), "Approve");
  await page.getByRole("dialog").getByText("whatever shop/bob has on its screen").waitFor();
  await tap(page, "Allow");
  const links = () => world.call<LinkView[]>({ person: "links" });
  await expect
    .poll(async () => (await links()).flatMap((link) => link.permissions))
    .toContain("read-screen");

  await phone.openTab("Conversations");
  await tap(page, /Which port/);
  await page.getByRole("list", { name: "Timeline" }).waitFor();
  await phone.audit("a conversation");
  await page.reload();
  await tap(page, "Back");
  await phone.openTab("Needs you");

  await world.tieline("close", "bob");
  await tap(page, "Resume team shop");
  await page.getByRole("dialog").getByText("relinked").waitFor();
  await tap(page, "Done");
  await world.call({ person: { restart: { target: ann.id, fresh: false } } });
  await tap(page, "2 quarantined links");
  await tapOn(page.getByRole("button", { name: "Relink" }).first());
  await expect.poll(async () => (await links()).map(({ state }) => state)).toContain("active");
});
