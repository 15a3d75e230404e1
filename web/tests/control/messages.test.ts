import type { MessageView } from "../../src/hub/generated";
import { expect, test } from "../support";
import { audit } from "../support/audit";
import { HUB_AWAY } from "../support/calls";
import { workspaceOn } from "../workspace/workspace";
import { confirmMode, openControl, press, send } from "./control";

test("an approval sits on its receiver's card, to be read whole, edited, submitted or rejected", async ({
  world,
  page,
}) => {
  const ann = await world.fake("shop", "ann");
  const bob = await world.fake("api", "bob");
  await confirmMode(world, ann, bob);
  const control = await openControl(page);
  const text = `<img src=x> ${"A long story. ".repeat(600)}The end.`;
  const long = await send(ann, bob, text, "--no-reply");
  const unwanted = await send(ann, bob, "Drop the table", "--no-reply");
  const plain = await send(ann, bob, "Carry on", "--no-reply");
  await control.counts(3, 3, 0, 0);

  const row = control.row(long);
  expect(await row.locator("[data-reason]").textContent()).toBe(long.reason?.text);
  expect(await row.textContent()).not.toContain("The end.");
  await press(row, "Show whole text");
  await row.getByText(text).waitFor();
  await press(row, "Show less");

  const editor = row.getByRole("textbox");
  await press(row, "Edit");
  await editor.fill("A slip");
  await press(row, "Discard edit");
  await press(row, "Edit");
  expect(await editor.inputValue()).toBe(text);
  await editor.fill("A short story.");
  await control.filter("Unconfirmed");
  await press(control.panel, "Show everything");
  expect(await editor.inputValue()).toBe("A short story.");
  await press(row, "Submit");
  expect(await bob.waitForPrompt("A short story.")).not.toContain("A long story");

  // The second click of a double click comes when the next row has moved up.
  await control.settled(long).waitFor();
  await press(control.row(unwanted), "Reject");
  await control.settled(unwanted).getByText("The person rejected it.").waitFor();
  await control.row(plain).getByRole("button", { name: "Reject" }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await control.row(plain).getByRole("button", { name: "Submit" }).press("Enter");
  await bob.waitForPrompt("Carry on");
  await control.card(bob.address).and(page.locator(":focus")).waitFor();
  expect((await bob.prompts()).join()).not.toContain("Drop the table");
  await control.counts(0, 0, 0, 0);
});

test("Keep trying requeues a message that was given up, and is not offered over an edit", async ({
  world,
  openPage,
}) => {
  const ann = await world.fake("shop", "ann");
  const bob = await world.fake("api", "bob");
  await bob.openDialog("Delete the database?");
  const message = await send(ann, bob, "Carry on", "--no-reply");
  const state = { state: "queued", detail: { code: "gave_up", last: { code: "draft" } } };
  await world.editLedger(`UPDATE messages SET state = '${JSON.stringify(state)}'`);
  const row = (await openControl(await openPage())).row(message);

  await press(row, "Edit");
  const keepTrying = row.getByRole("button", { name: "Keep trying" });
  await keepTrying.waitFor();
  await row.getByRole("textbox").fill("Stop");
  await keepTrying.waitFor({ state: "detached" });
  await press(row, "Discard edit");
  await press(row, "Keep trying");
  await world.waitForMessage(message.id, { reason: { code: "dialog" } });
  await bob.showComposer();
  await bob.waitForPrompt("Carry on");
});

test("cards say who owes, awaits and asks what, and the counters and the project filter them", async ({
  world,
  page,
}) => {
  const ann = await world.fake("shop", "ann");
  const bob = await world.fake("api", "bob");
  const cat = await world.fake("api", "cat");
  await world.set("layout.auto", "false");
  const ui = workspaceOn(page);
  const control = await openControl(page);
  const question = await send(ann, bob, "Which port?");
  await bob.waitForPrompt("Which port?");
  await cat.openDialog("Delete the database?");
  const held = await send(bob, cat, "Are you there?", "--no-reply");

  await control.counts(1, 1, 1, 0);
  const debts = (address: string) => control.card(address).locator("dl").textContent();
  expect(await debts(ann.address)).toMatch(/^Awaitsapi\/bob<?\d+ min$/);
  expect(await debts(bob.address)).toMatch(/^Owesshop\/ann<?\d+ min$/);
  await control
    .card(cat.address)
    .locator("[data-need]")
    .getByText("Delete the database?")
    .waitFor();

  await control.filter("Awaiting reply");
  await control.hasCards(bob.address);
  await control.filter("Needs you");
  await control.hasCards(cat.address);
  expect(await control.row(held).count()).toBe(0);
  await control.filter("Queued");
  await control.row(held).waitFor();
  await control.filter("Queued");
  await control.hasCards(ann.address, bob.address, cat.address);

  await control.panel.getByRole("button", { name: "Projects shown" }).click();
  await page.getByRole("option", { name: "shop" }).click();
  await control.hasCards(ann.address, bob.address);
  await control.counts(0, 0, 1, 0);

  await press(control.card(ann.address), bob.address);
  await ui.hasKeyboard("bob");
  await press(control.card(cat.address), "Open");
  await ui.hasKeyboard("cat");
  await control.panel.getByRole("button", { name: /^bob / }).click();
  await ui.hasKeyboard("bob");

  await press(control.row(held), "Cancel");
  await control.settled(held).getByText("Cancelled").waitFor();
  await press(control.row(question), "Nudge");
  await expect
    .poll(async () => (await bob.prompts()).filter((it) => it.includes(question.id)))
    .toHaveLength(2);
  await press(control.row(question), "Stop waiting");
  await control.counts(1, 0, 0, 0);
  expect(await cat.dialogsAnswered()).toEqual([]);
});

test("unconfirmed messages, and those to a program that is no agent, are the person's to settle", async ({
  world,
  page,
}) => {
  const ann = await world.fake("shop", "ann");
  const unconfirmed = async (name: string) => {
    const receiver = await world.fake("api", name);
    await receiver.swallowNextEnter();
    const outcome = await ann.run(
      `tieline-agent link send ${receiver.address} Hi --no-reply --json`,
    );
    return JSON.parse(outcome.stdout) as MessageView;
  };
  const [received, resent, dismissed] = await Promise.all([
    unconfirmed("bob"),
    unconfirmed("cat"),
    unconfirmed("dan"),
  ]);
  await world.start("shop", "tool", ["cat"]);
  const control = await openControl(page);
  await control.counts(3, 0, 0, 3);

  await press(control.row(received), "Mark received");
  await control.settled(received).getByText("Delivered").waitFor();
  await press(control.row(dismissed), "Dismiss");
  await control.settled(dismissed).getByText("The person dismissed it.").waitFor();
  await press(control.row(resent), "Send again");
  await control.card(resent.to).getByText("There is a draft").waitFor();

  await world.tieline("link", "send", "shop/tool", "Typed anyway", "--no-reply");
  await press(control.card("shop/tool"), "Submit now");
  await expect.poll(() => world.tieline("screen", "shop/tool")).toContain("Typed anyway");
});

test("read access is granted only after consent, and a long queue folds", async ({
  world,
  page,
  allowError,
}) => {
  const ann = await world.fake("shop", "ann");
  const bob = await world.fake("api", "bob");
  const control = await openControl(page);
  const card = control.card(bob.address);
  const consent = page.getByRole("dialog", { name: "Allow read access?" });
  const read = () => ann.run(`tieline-agent link read ${bob.address} --screen`);

  await ann.agent("link", "request", bob.address, "--for", "send,read-screen");
  await press(card, "Approve");
  await press(consent, "Cancel");
  expect((await read()).status).toBe(1);
  await press(card, "Approve");
  await press(consent, "Allow");
  await control.counts(0, 0, 0, 0);
  expect((await read()).status).toBe(0);

  await bob.work();
  await world.waitForState("bob", "working");
  for (let count = 0; count < 12; count++)
    await world.tieline("link", "send", bob.address, `Note ${count}`, "--no-reply");
  await press(card, "Show 2 more");
  await card.getByText("Note 11").waitFor();
  await press(card, "Show fewer");
  await expect.poll(() => card.locator("[data-message]").count()).toBe(10);

  allowError(HUB_AWAY);
  await world.tieline("down");
  await control.panel.getByText("when the hub was last reached").waitFor();
  expect(await card.getByRole("button", { name: "Cancel" }).first().isDisabled()).toBe(true);
});

test("an artifact is seen before it is approved, and a delegation waits on its sender's card", async ({
  world,
  page,
}) => {
  const ann = await world.fake("shop", "ann");
  const bob = await world.fake("api", "bob");
  await world.tieline(
    "connect",
    ann.address,
    bob.address,
    "--mode",
    "confirm",
    "--for",
    "share-artifact",
  );
  const control = await openControl(page);
  await ann.run("echo 'Port 8080' >notes.txt");
  const row = control.row(await ann.agent("link", "share", bob.address, "notes.txt"));
  await press(row, "Preview");
  await row.getByText("Port 8080").waitFor();

  const task = await ann.agent("link", "delegate", "fake-agent", "Review the cart", "--new");
  const waiting = control.card(ann.address).locator(`[data-message="${task.id}"]`);
  await waiting.getByRole("listitem").first().waitFor();
  await audit(page, "Mission Control");
  await press(waiting, "Approve");
  await (await world.findFake(task.to)).waitForPrompt("Review the cart");
  await control.row(task).getByText("Awaiting reply").waitFor();
});
