/** The Team Map as a test sees it. */

import type { Locator, Page } from "playwright-core";

import type { LinkView } from "../../src/hub/generated";
import type { Fake, World } from "../support";
import { boxOf } from "../support/looking";
import { openView } from "../views/views";

export async function openMap(page: Page) {
  const root = await openView(page, "Team Map");
  const card = ({ address }: Pick<Fake, "address">) =>
    root.getByRole("group", { name: address, exact: true });
  return {
    root,
    card,
    inspector: root.getByRole("dialog"),
    button: (name: string) => root.getByRole("button", { name, exact: true }),
    /** Its label, whose name goes on with `rest`. */
    arrow: (from: Fake, to: Fake, rest = "") =>
      root.getByRole("button", { name: `${from.address} to ${to.address}: ${rest}` }),
    handle: (of: Fake) => card(of).getByTitle("Drag onto another card to link"),
    /** In the map's own units. */
    place: (of: Fake) => card(of).evaluate(({ style }) => style.transform),
  };
}

export async function drag(from: Locator, to: { x: number; y: number }): Promise<void> {
  const { mouse } = from.page();
  await from.hover();
  await mouse.down();
  await mouse.move(to.x, to.y, { steps: 5 });
  await mouse.up();
}

export async function middleOf(target: Locator) {
  const box = await boxOf(target);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

export async function linkBetween(world: World, from: Fake, to: Fake) {
  const links = await world.call<LinkView[]>({ person: "links" });
  return links.find((link) => link.from_id === from.id && link.to_id === to.id);
}
