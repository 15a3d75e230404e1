import type { Locator, Route } from "playwright-core";

import { openControl } from "../control/control";
import { openMap } from "../map/map";
import { expect, test } from "../support";
import { intercept } from "../support/calls";
import { messageIn } from "./views";

test("Submit on the receiver's card delivers to a real agent, and once if two tabs press it", async ({
  world,
  openPage,
}) => {
  await world.set("layout.auto", "false");
  const [ann, { model }] = await Promise.all([world.fake("shop", "ann"), world.real("pi", "shop")]);
  await world.tieline("connect", "ann", "pi", "--mode", "confirm");
  const tabs = await Promise.all([openPage(), openPage()]);
  const [control, map] = await Promise.all([
    openControl(tabs[0]).then(({ card }) => card("shop/pi")),
    openMap(tabs[1]).then(({ card }) => card({ address: "shop/pi" })),
  ]);

  const tell = async (text: string) =>
    (await ann.agent("link", "send", "pi", text, "--no-reply")).id;
  const copies = async (text: string) => (await model.prompts()).join().split(text).length - 1;
  const submit = (card: Locator, id: string) =>
    messageIn(card, id).getByRole("button", { name: "Submit", exact: true }).click();

  async function arrives(id: string, text: string) {
    await model.waitForPrompt(text);
    await world.waitForMessage(id, { state: "delivered", evidence: "transcript" });
  }

  // Both calls are held until both have been made, so neither tab has heard of the other's.
  const held: Route[] = [];
  const stops = await Promise.all(
    tabs.map((tab) => intercept(tab, "approve", (route) => held.push(route))),
  );
  const contested = await tell("From both tabs");
  await Promise.all([submit(control, contested), submit(map, contested)]);
  await expect.poll(() => held.length).toBe(2);
  expect(await copies("From both tabs")).toBe(0);
  await Promise.all(held.map((route) => route.continue()));
  await Promise.all(held.map((route) => route.request().response()));
  await Promise.all(stops.map((stop) => stop()));
  await arrives(contested, "From both tabs");

  for (const [card, text] of [
    [control, "From Mission Control"],
    [map, "From the Team Map"],
  ] as const) {
    const id = await tell(text);
    await submit(card, id);
    await arrives(id, text);
  }
  expect(
    await Promise.all(["From both tabs", "From Mission Control", "From the Team Map"].map(copies)),
  ).toEqual([1, 1, 1]);
});
