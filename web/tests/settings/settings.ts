/** Settings as the person uses them. */

import type { Locator, Page } from "playwright-core";

import type { Setting } from "../../src/hub/generated";
import { expect, type World } from "../support";
import { openView } from "../views/views";

/** `name` is that of its link. A page with several sections gives them other titles. */
export async function openSection(page: Page, name: string, title = name): Promise<Locator> {
  const view = await openView(page, "Settings");
  await view.getByRole("link", { name }).click();
  return view.getByRole("region", { name: title });
}

/** Undefined while it is absent. */
export function saved(world: World, key: string) {
  return expect.poll(async () => {
    const settings = await world.call<Setting[]>({ person: { settings: { key: null } } });
    return settings.find((setting) => setting.key === key)?.value;
  });
}

export async function enter(field: Locator, text: string): Promise<void> {
  await field.fill(text);
  await field.press("Enter");
}

export async function choose(select: Locator, option: string): Promise<void> {
  await select.click();
  await select.page().getByRole("option", { name: option, exact: true }).click();
}

/** The cause for which the hub refuses that value. */
export async function causeOf(world: World, key: string, value: string): Promise<string> {
  const { stdout, stderr } = await world.run("tieline", [
    "config",
    "set",
    "--json",
    "--",
    key,
    value,
  ]);
  const { error } = JSON.parse(stdout + stderr) as { error: { cause: string } };
  return error.cause.replaceAll("`", "");
}

export function description(field: Locator) {
  return expect.poll(() =>
    field.evaluate((element) =>
      (element.getAttribute("aria-describedby") ?? "")
        .split(" ")
        .map((id) => document.getElementById(id)?.textContent)
        .join(""),
    ),
  );
}
