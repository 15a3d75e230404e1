import { openControl, press, send } from "../control/control";
import { keepToLoopback } from "../phone/device";
import { pairedPhone, tap, UNTRUSTED } from "../phone/handset";
import { expect, test } from "../support";
import { audit } from "../support/audit";
import { messageIn, openView } from "./views";

const LIMIT = "You have reached your <b>usage</b> limit.";

test("a printed answer is labelled while it awaits approval, once settled and in Activity", async ({
  world,
  page,
}) => {
  const [ann, bob] = await Promise.all([world.fake("shop", "ann"), world.fake("api", "bob")]);
  await world.tieline("connect", bob.address, ann.address, "--mode", "confirm");
  await bob.workOnNextPrompt();
  const request = await send(ann, bob, "Which port?");
  await world.waitForMessage(request.id, { state: "delivered" });
  await bob.say("It is 8080.");
  await bob.finish();
  const asked = await world.waitForMessage(request.id, { reply: { printed: true } });
  const reply = asked.reply ?? expect.unreachable();

  const control = await openControl(page);
  await control.row(reply).getByText("Printed", { exact: true }).waitFor();
  await press(control.row(reply), "Submit");
  await ann.waitForPrompt("It is 8080.");
  await control.settled(reply).getByText("Printed", { exact: true }).waitFor();

  const activity = await openView(page, "Activity");
  await activity.getByRole("tab", { name: "Messages" }).click();
  await messageIn(activity, reply.id).getByText("Printed", { exact: true }).waitFor();
  expect(await messageIn(activity, request.id).textContent()).not.toContain("Printed");
});

test("a failed turn shows the agent's words, and Try again lets the held message in", async ({
  world,
  page,
}) => {
  const [ann, bob] = await Promise.all([world.fake("shop", "ann"), world.fake("api", "bob")]);
  await bob.workOnNextPrompt();
  const request = await send(ann, bob, "Which port?");
  await world.waitForMessage(request.id, { state: "delivered" });
  await bob.fail(LIMIT);
  await world.waitForState(bob.id, "blocked");
  await send(ann, bob, "No hurry", "--no-reply");

  const control = await openControl(page);
  const failure = control.card(bob.address).getByRole("article", { name: "Failed turn" });
  await failure.getByText(LIMIT).waitFor();
  await control.counts(1, 1, 1, 0);
  await audit(page, "a failed turn");
  await press(failure, "Try again");
  await bob.waitForPrompt("No hurry");
  await failure.waitFor({ state: "detached" });
});

test("the person answers an agent and reads its note, on the computer and on a phone", async ({
  world,
  tabs,
}) => {
  tabs.allow(UNTRUSTED);
  await keepToLoopback(world);
  const ann = await world.fake("shop", "ann");
  const person = { address: "person" };
  const first = await send(ann, person, "Which database?");
  const second = await send(ann, person, "May I drop the table?");
  const note = await send(ann, person, "The tests pass.", "--no-reply");

  const page = await tabs.open();
  const control = await openControl(page);
  const card = control.card(ann.address);
  await control.counts(3, 0, 2, 0);
  await audit(page, "messages to the person");
  await messageIn(card, first.id).getByRole("textbox", { name: "Your answer" }).fill("Postgres");
  await press(messageIn(card, first.id), "Answer");
  expect(await ann.waitForPrompt("Postgres")).toContain(`from the person, answering ${first.id}`);
  await press(messageIn(card, note.id), "Mark read");
  await control.counts(1, 0, 1, 0);
  await page.close();

  const phone = await pairedPhone(world, tabs, "control");
  await phone.message(second.id).getByRole("textbox", { name: "Your answer" }).fill("Never");
  await phone.audit("a request to the person");
  await tap(phone.message(second.id), "Answer");
  await ann.waitForPrompt("Never");
  await phone.page.getByText("Nothing needs you").waitFor();
});
