import type { Conversation, MessageView } from "../../src/hub/generated";
import { expect, test } from "../support";
import { audit } from "../support/audit";
import { HUB_AWAY, showsWhileWaiting } from "../support/calls";
import { download } from "../support/looking";
import { openActivity } from "./activity";

const containing = (text: string): unknown => expect.stringContaining(text);

test("the feed is live, and can be filtered, searched and paged", async ({ world, page }) => {
  const activity = await openActivity(page);
  const { list, search, line, lines } = activity;
  await list.getByText("Nothing has happened yet").waitFor();

  const ann = await world.fake("shop", "ann");
  const bob = await world.fake("api", "bob");
  await world.tieline("connect", "ann", "bob", "--for", "send,ask,read-screen");
  await ann.agent("link", "send", bob.address, "注文の合計は税込みですか？");
  await line("税込み").getByText("Awaiting reply").waitFor();
  await bob.reply("税込み", "Yes, <i>tax</i> (VAT) is included.");
  await line("税込み").getByText("Answered").waitFor();
  await ann.agent("link", "read", bob.address, "--screen");
  await world.tieline("connect", "ann", "bob", "--mode", "confirm");
  const held = await ann.agent("link", "send", bob.address, "Deploy now");
  await line("Deploy now")
    .getByText(held.reason?.text ?? "?")
    .waitFor();
  await audit(page, "the feed");

  await showsWhileWaiting("activity", list.getByText("Loading…"), () => activity.filter("Links"));
  await line(/read the screen/).waitFor();
  expect(await list.locator("[data-topic]:not([data-topic=link])").count()).toBe(0);
  await activity.filter("Needs you");
  await list.getByRole("button", { name: "Reject" }).click();
  await list.getByText("Nothing needs you").waitFor();
  await activity.filter("Messages");
  const all = [held.id, "Cancelled", "<i>tax</i>", "税込み"].map(containing);
  await expect.poll(lines).toEqual(all);

  await search.fill("(vat) inclu");
  await expect.poll(lines).toEqual([containing("<i>tax</i>")]);
  expect(await list.locator("mark").allTextContents()).toEqual(["(VAT)", "inclu"]);
  await search.fill('"tax" OR deploy*');
  await list.getByText("Nothing found").waitFor();
  await search.press("Escape");
  await expect.poll(lines).toEqual(all);

  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.postData() ?? ""));
  const inputMethod = await page.context().newCDPSession(page);
  const composing = { text: "ごうけい", selectionStart: 4, selectionEnd: 4 };
  await inputMethod.send("Input.imeSetComposition", composing);
  await expect.poll(() => search.inputValue()).toBe("ごうけい");
  await inputMethod.send("Input.insertText", { text: "合計" });
  await expect.poll(lines).toEqual([containing("税込み")]);
  expect(asked.join()).not.toContain("ごうけい");

  await search.clear();
  await activity.filter("All");
  await world.set("autopilot.relink", "true");
  await world.tieline("restart", "bob");
  await list.getByRole("img", { name: "Autopilot" }).first().waitFor();

  for (let change = 0; change < 50; change++) {
    await world.set("loop_guard.messages", `${100 + change}`);
  }
  await line("now 149").waitFor();
  expect(await line("税込み").count()).toBe(0);
  await list.getByRole("button", { name: "Older" }).click();
  await line("税込み").waitFor();
  await list.getByRole("button", { name: "Newer" }).click();
  await line("now 149").waitFor();
  await list.getByRole("button", { name: "Older" }).click();
  await search.fill("now 149");
  await expect.poll(lines).toEqual([containing("149")]);
});

test("a conversation shows who has answered and how each message went, and exports", async ({
  world,
  openPage,
  allowError,
}) => {
  const ann = await world.fake("shop", "ann");
  const bob = await world.fake("api", "bob");
  const cat = await world.fake("api", "cat");
  await cat.work();
  const round = await ann.agent<{ id: string; messages: MessageView[] }>(
    ...["link", "send", "api/bob,api/cat", "Which port?"],
  );
  const page = await openPage({ colorScheme: "light" });
  const activity = await openActivity(page);
  const { conversation, line } = activity;
  const board = conversation.getByRole("table");

  await activity.filter("Messages");
  await line(/api\/cat/).focus();
  await page.keyboard.press("ArrowDown");
  await showsWhileWaiting("conversation", conversation.getByText("Loading…"), () =>
    page.keyboard.press("Enter"),
  );
  await board.getByText("0 of 2 answered").waitFor();
  await bob.reply("Which port?", "8080");
  await board.getByText("1 of 2 answered").waitFor();
  await board.getByRole("row", { name: /bob.*8080/ }).waitFor();
  await board.getByRole("row", { name: /cat.*Queued/ }).waitFor();
  await audit(page, "a conversation");
  await cat.finish();
  await cat.reply("Which port?", "9090");
  await board.getByText("2 of 2 answered").waitFor();

  const told = await world.call<Conversation>({ person: { conversation: { id: round.id } } });
  // The hub lists both requests and then both replies. The page puts each reply under its request.
  const timelines = [0, 2, 1, 3].flatMap((index) => told.messages[index]?.timeline ?? []);
  const steps = timelines.map(({ text }) => text);
  const shown = conversation.getByRole("list", { name: "Timeline" }).getByRole("listitem");
  await expect.poll(() => shown.allTextContents()).toEqual(steps.map(containing));
  const file = await download(conversation.getByRole("button", { name: "Export as Markdown" }));
  expect([file.name, String(file.bytes)]).toEqual([`conversation-${round.id}.md`, told.markdown]);

  await page.keyboard.press("Escape");
  await conversation.waitFor({ state: "detached" });
  await expect.poll(() => page.locator(":focus").textContent()).toContain("api/bob");
  await page.goto(`${world.origin}/#/activity/m-00000000`);
  await conversation.getByText("m-00000000").waitFor();
  await conversation.getByRole("button", { name: "Close the conversation" }).click();

  allowError(HUB_AWAY);
  await world.tieline("down");
  await page.getByRole("alert").getByText("Offline").waitFor();
  expect(await line("8080").isVisible()).toBe(true);
  await activity.filter("Links");
  await activity.list.getByText("The hub does not answer").waitFor();
  await world.up();
  await line(/api\/bob/)
    .first()
    .waitFor();
});
