/** Agent Input as the person uses it. */

import type { Locator, Page } from "playwright-core";

import type { Editor } from "../../src/hub/generated";
import { expect, type Fake, type World } from "../support";

export function inputOn(page: Page) {
  const region = page.getByRole("region", { name: "Agent Input" });
  const editor = region.getByLabel(/^Prompt for /);
  const option = region.getByRole("option", { selected: true });
  const type = (text: string) => page.keyboard.type(text);
  const press = (key: string) => page.keyboard.press(key);
  return {
    region,
    editor,
    type,
    press,
    picker: region.getByRole("listbox"),
    receipts: region.getByRole("list", { name: "Receipts" }).getByRole("listitem"),
    chips: () => editor.locator("[data-chip]").allTextContents(),

    /** Empty while the placeholder shows. */
    text: async () =>
      (await editor.locator(".cm-line:not(:has(.cm-placeholder))").allTextContents()).join("\n"),

    /** The line that says where the message goes. */
    route: () =>
      editor.evaluate(
        (element) =>
          document.getElementById(element.getAttribute("aria-describedby") ?? "")?.textContent,
      ),

    /** Goes to that terminal and into its editor. */
    async openFor(name: string) {
      await page.getByRole("navigation").getByText(name, { exact: true }).click();
      await region.waitFor({ state: "attached" });
      if (!(await editor.isVisible()))
        await page.getByRole("button", { name: "Agent Input", exact: true }).click();
      await editor.and(page.getByLabel(`/${name}`)).focus();
    },

    async mention(query: string) {
      await type(`@${query}`);
      await option.waitFor();
      await press("Enter");
    },

    /** Returns once the hub has taken the message. */
    async send(text: string) {
      await type(text);
      await press("Enter");
      await editor.locator(".cm-placeholder").waitFor();
    },
  };
}

/** Without the space with which the hub ends a prompt. */
export function promptsOf(agent: Fake) {
  return expect.poll(async () => (await agent.prompts()).map((prompt) => prompt.trimEnd()));
}

export async function savedDraft(world: World, id: string): Promise<string> {
  return (await world.call<Editor>({ person: { editor: { id } } })).draft;
}

/** Pastes or drops a file. */
export function give(
  editor: Locator,
  how: "paste" | "drop",
  name: string,
  content: string,
  times = 1,
) {
  return editor.evaluate(
    (element, [how, name, content, times]) => {
      const data = new DataTransfer();
      data.items.add(new File([content.repeat(times)], name));
      const { right: clientX, top: clientY } = element.getBoundingClientRect();
      const common = { bubbles: true, cancelable: true };
      element.dispatchEvent(
        how === "paste"
          ? new ClipboardEvent(how, { ...common, clipboardData: data })
          : new DragEvent(how, { ...common, dataTransfer: data, clientX, clientY: clientY + 12 }),
      );
    },
    [how, name, content, times] as const,
  );
}
