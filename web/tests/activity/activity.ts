/** Activity as a test sees it. */

import type { Page } from "playwright-core";
import { openView } from "../views/views";

export async function openActivity(page: Page) {
  const root = await openView(page, "Activity");
  const list = root.getByRole("tabpanel");
  return {
    list,
    search: root.getByRole("searchbox"),
    conversation: root.getByRole("region", { name: "Conversation" }),
    filter: (name: string) => root.getByRole("tab", { name }).click(),
    line: (text: string | RegExp) => list.locator("[data-topic]").filter({ hasText: text }),
    lines: () => list.locator("[data-topic]").allTextContents(),
  };
}
