import { readFile } from "node:fs/promises";

import type { Locator } from "playwright-core";

import type { MessageView } from "../../src/hub/generated";
import { STATE_LABELS } from "../../src/messages/labels";
import { openControl } from "../control/control";
import { expect, test } from "../support";
import { Fates } from "./fates";
import { openView } from "./views";

const REASONS = new URL("../../../crates/core/src/reason.rs", import.meta.url);
/** Only a link request waits for these. The tests of Settings show them. */
const OF_LINKS = ["auto_approve_off", "read_access", "withheld"];

/** Only a row of Needs you has these. The tests of answers show them. */
const OF_NEEDS = ["asks_person", "unread"];

/** Only a request for a landing has these. The tests of landings show them. */
const OF_LANDINGS = ["asks_to_land", "replaced"];

/** It takes an SSH server. The test of hosts shows it. */
const OF_HOSTS = ["host_unreachable"];

/** These take a disk or a ledger of their own, and stop everything else. The command line's tests have them. */
const OF_THE_DISK = ["disk_full", "restored", "damaged"];

/** With these, an open request promises no answer. */
const HOPELESS = ["asker_gone", "receiver_gone", "no_way_back"];

/** Read from the source, so that a new reason cannot be left out here. */
async function codesOfMessages(): Promise<string[]> {
  const enums = (await readFile(REASONS, "utf8")).match(/^pub enum \w+Reason \{$.*?^\}/gms) ?? [];
  return (enums.join("").match(/(?<=^ {4})[A-Z]\w+/gm) ?? [])
    .map((name) => name.replace(/\B[A-Z]/g, "_$&").toLowerCase())
    .filter(
      (code) =>
        ![...OF_LINKS, ...OF_NEEDS, ...OF_LANDINGS, ...OF_HOSTS, ...OF_THE_DISK].includes(code),
    );
}

async function expectShown(view: Locator, name: string, messages: MessageView[]) {
  const shown = () =>
    view.locator("[data-message]:visible").evaluateAll((elements) =>
      elements.map((element) => ({
        id: element.dataset.message,
        state: element.querySelector("[data-tone]")?.textContent,
        reason: element.querySelector("[data-reason]")?.textContent,
      })),
    );
  const expected = messages.map(({ id, state, open, reason }) => ({
    id,
    state:
      state === "delivered" && open && !HOPELESS.includes(reason?.code ?? "")
        ? "Awaiting reply"
        : STATE_LABELS[state],
    reason: reason?.text.replace("\n  | ", ""),
  }));
  const firstOfEach = async () => {
    const all = await shown();
    return expected.map(({ id }) => all.find((it) => it.id === id));
  };
  await expect.poll(firstOfEach, { message: name }).toEqual(expected);
}

test("a message in each state and reason reads the same in every view and in `link status`", async ({
  world,
  openPage,
}) => {
  const messages = await Fates.bringAbout(world);
  expect(new Set(messages.map(({ state }) => state))).toEqual(new Set(Object.keys(STATE_LABELS)));
  expect(new Set(messages.flatMap(({ reason }) => reason?.code ?? []))).toEqual(
    new Set(await codesOfMessages()),
  );

  for (const { id, state, reason } of messages) {
    const status = await world.run("tieline", ["link", "status", id]);
    expect.soft(status.stdout).toContain(reason?.text ?? state);
  }

  const page = await openPage();
  await expectShown(await openView(page, "Settings"), "Settings", messages);

  const activity = await openView(page, "Activity");
  await activity.getByRole("tab", { name: "Messages" }).click();
  await expectShown(activity, "Activity", messages);

  const map = await openView(page, "Team Map");
  const known = (await world.terminals()).map(({ id }) => id);
  const cardOf = ({ from, to, to_id }: MessageView) => (known.includes(to_id ?? "") ? to : from);
  for (const address of new Set(messages.map(cardOf))) {
    await map.getByRole("group", { name: address, exact: true }).press("Enter");
    const details = page.getByRole("dialog", { name: address });
    await expectShown(
      details,
      address,
      messages.filter((it) => cardOf(it) === address),
    );
    await page.keyboard.press("Escape");
    await details.waitFor({ state: "detached" });
  }

  const { panel } = await openControl(page);
  await expectShown(panel, "Mission Control", messages);
});
