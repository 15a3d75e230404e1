import { readFile } from "node:fs/promises";

import { openControl, press } from "./control/control";
import { give, inputOn } from "./input/input";
import { openMap } from "./map/map";
import { choose } from "./settings/settings";
import { expect, test } from "./support";
import { audit } from "./support/audit";
import { intercept, showsWhileWaiting } from "./support/calls";
import { shows } from "./support/looking";
import { Screen } from "./terminal/screen";
import { openView } from "./views/views";
import { workspaceOn } from "./workspace/workspace";

test.runIf(process.platform === "linux")(
  "a host is added, its agent is asked across a lost connection, and it is removed by force",
  async ({ world, page, allowError }) => {
    await world.set("layout.auto", "false");
    const [host, ann] = await Promise.all([world.host("devbox"), world.fake("shop", "ann")]);
    const folder = await host.project("api");
    const ui = workspaceOn(page);
    const input = inputOn(page);
    const row = page.getByRole("group", { name: "devbox", exact: true });
    const openHosts = async () =>
      (await openView(page, "Settings")).getByRole("link", { name: "Hosts" }).click();

    await openHosts();
    await ui.button("Add host").click();
    const form = page.getByRole("dialog", { name: "Add a host" });
    await form.getByLabel("Name").fill("devbox");
    await form.getByLabel("SSH target").fill("devbox");
    await form.getByLabel("Path of tieline").fill("/no/such/tieline");
    await showsWhileWaiting("add_host", form.getByText("Connecting…"), () => press(form, "Add"));
    await shows(form.getByRole("alert"), "/no/such/tieline");
    await form.getByLabel("Path of tieline").clear();
    await press(form, "Add");
    await shows(row, "Connected");

    await ui.button("Add project").click();
    await choose(page.getByRole("button", { name: "Machine" }), "devbox");
    const path = page.getByLabel("Folder", { exact: true });
    await path.fill(folder.slice(0, -1));
    await page.getByRole("option", { name: "api" }).click();
    await expect.poll(() => path.inputValue()).toBe(`${folder}/`);
    await ui.button("Add").click();
    await ui.button("Start a terminal in devbox:api").click();
    await ui.choose("fake-agent");
    const screen = await Screen.live(page, "fake-agent");
    const bob = await host.findFake("devbox:api/fake-agent");
    await ui.sidebar.getByRole("button", { name: "api on devbox" }).waitFor();
    await ui.pane(bob.name).getByText("devbox", { exact: true }).waitFor();

    // A file goes to the machine of the agent that is to read it.
    await input.openFor(ann.name);
    await input.type("@api");
    await input.picker.getByRole("group", { name: "devbox:api" }).getByRole("option").click();
    await give(input.editor, "paste", "ports.txt", "8080");
    await expect.poll(input.text).toContain("ports.txt`");

    allowError(/WebSocket/);
    await host.cut();
    await ui.reads(bob.name, "Unreachable");
    await input.send("has which port?");
    const why = "this waits until the connection is back";
    await shows(input.receipts, why);
    await ui.row(bob.name).click();
    await ui.pane(bob.name).getByText("keys that you type are dropped").waitFor();
    await screen.is("lost");

    const control = await openControl(page);
    await shows(control.card(bob.address).locator("[data-reason]"), why);
    await shows((await openMap(page)).card(bob), "Unreachable · 1 queued");
    await openHosts();
    await shows(row, "Unreachable");
    await row.getByRole("alert").waitFor();
    await audit(page, "a host that is cut off");

    // Mended before the press, the hub could be back by itself and the button gone.
    const stop = await intercept(page, "hosts", (route) =>
      host.mend().then(() => route.fallback()),
    );
    await press(row, "Try again");
    await shows(row, "Connected");
    await stop();
    await ui.row(bob.name).click();
    await screen.shows("Tieline request");
    const [, upload = ""] = /`(\S+ports\.txt)`/.exec(await bob.waitForPrompt("which port")) ?? [];
    expect(await readFile(await host.onDisk(upload), "utf8")).toBe("8080");
    await bob.reply("which port", "It is 8080");
    await ann.waitForPrompt("It is 8080");

    await openHosts();
    await press(row, "Remove");
    const question = page.getByRole("alertdialog", { name: "Remove devbox?" });
    const force = question.getByRole("switch", { name: "Force" });
    await question.waitFor();
    expect(await force.count()).toBe(0);
    await press(question, "Remove");
    await question.getByRole("alert").waitFor();
    await force.press("Space");
    await press(question, "Remove");
    await page.getByText("No hosts yet.").waitFor();
    await ui.row(bob.name).waitFor({ state: "detached" });
  },
);
