/** Stages the README's screenshot: the real agents, on a scripted model. Run by `cargo xtask screenshot`. */

import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";

import type { Layout } from "../../src/hub/generated";
import { inputOn } from "../input/input";
import { type AgentKind, expect, type Model, test, type World } from "../support";

const PICTURE = path.resolve(import.meta.dirname, "../../../docs/page.png");

const STOREFRONT = {
  "src/OrderSummary.tsx": "<Price value={order.total.toFixed(2)} />\n",
  "src/api/types.ts": "  total: number;\n",
};
const API = {
  "src/orders/view.rs": "    pub total: Money,\n",
  "src/money.rs": "pub struct Money { amount: i64, currency: Currency }\n",
};

/** Long enough to scroll the envelope, and the path in its reply command, out of sight. */
const API_SUMMARY = `I sent the storefront the new shape of \`total\`. It was a float until this morning, and is now a \`Money\`:

\`\`\`rust
pub struct Money {
    /// In the currency's smallest unit.
    pub amount: i64,
    pub currency: Currency,
}
\`\`\`

So \`GET /orders/1042\` returns:

\`\`\`json
{
  "id": 1042,
  "status": "paid",
  "total": {
    "amount": 4250,
    "currency": "EUR"
  }
}
\`\`\`

Three more routes changed with it:

- \`GET /orders\`
- \`GET /carts/:id\`
- \`POST /checkout\`

This breaks any client that reads \`total\` as a number, so it belongs in the changelog.`;

test("two agents in two projects", async ({ world, openPage }) => {
  const claude = await install(world, "claude", "acme-storefront", STOREFRONT);
  const codex = await install(world, "codex", "acme-api", API);
  await scriptStorefront(claude.model);
  await scriptApi(codex.model);

  const asker = await world.open(claude.folder, { kind: "agent", name: "claude" });
  const answerer = await world.open(codex.folder, { kind: "agent", name: "codex" });
  const shell = await world.open(claude.folder, { kind: "shell" });
  await world.call({ person: { rename: { target: shell.id, name: "dev-server" } } });
  const layout: Layout = { arrangement: "columns", panes: [asker.id, answerer.id], sizes: [] };
  await world.call({ person: { set_layout: { folder: claude.folder, layout } } });
  await world.call({ person: { set: { key: "layout.auto", value: "false" } } });

  const page = await openPage({ viewport: { width: 1440, height: 860 } });
  const shows = (id: string, text: string) =>
    expect.poll(() => world.tieline("screen", id)).toContain(text);
  const tell = async (id: string, text: string) => {
    await world.waitForState(id, "idle");
    await world.call({ person: { compose: { id, text, source: text, mentions: [], key: id } } });
  };
  const input = inputOn(page);
  await input.openFor("claude");
  await tell(asker.id, "The order page crashes on staging. Find out why.");
  await tell(answerer.id, "Is any float left in the order totals?");
  await shows(asker.id, "changed shape");
  await shows(answerer.id, "None.");

  await input.receipts.getByRole("button", { name: "Dismiss receipt" }).click();
  await input.mention("api");
  await input.send("What does GET /orders/:id return for total now?");
  await shows(asker.id, "Shall I");
  await shows(answerer.id, "changelog");
  await world.waitForState(asker.id, "idle");
  await world.waitForState(answerer.id, "idle");

  await input.mention("api");
  await input.type("Do refunds use Money too?");
  await page.mouse.move(0, 0);
  await page.addStyleTag({ content: `main [title^="${world.home}"] { visibility: hidden }` });
  // An envelope names its sender's folder, which lies in this run's throwaway home.
  await page.evaluate((home) => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let text = texts.nextNode(); text; text = texts.nextNode())
      if (text.nodeValue?.includes(home))
        text.nodeValue = text.nodeValue.replaceAll(home, "~").padEnd(text.nodeValue.length);
  }, world.home);
  const worldName = path.basename(path.dirname(world.home));
  await expect
    .poll(async () => (await page.innerText("body")).replace(/\s/g, ""))
    .not.toContain(worldName);
  await page.screenshot({ path: PICTURE, animations: "disabled" });
});

/** In the home, so that the agents show the folder as `~/code/…`. */
async function install(world: World, kind: AgentKind, name: string, files: Record<string, string>) {
  const folder = await world.addProject(path.join(world.home, "code", name));
  for (const [file, text] of Object.entries(files)) {
    await mkdir(path.dirname(path.join(folder, file)), { recursive: true });
    await writeFile(path.join(folder, file), text);
  }
  return { folder, model: await world.signIn(kind, folder) };
}

async function scriptStorefront(model: Model) {
  await model.when("crashes on staging", {
    say: "I'll look at how the page reads an order.",
    run: "grep -rn total src",
  });
  await model.whenResult("toFixed", {
    say: "`OrderSummary` calls `order.total.toFixed(2)`, so it needs a number. Nothing here has been touched this week. The API's response has probably changed shape.",
  });
  await model.when("in cents", {
    say: "That explains it. Two places need the new type:\n\n- `src/api/types.ts`: `total` becomes `Money`\n- `src/OrderSummary.tsx`: format `amount / 100` in its `currency`\n\nThe cart page reads `total` through the same type, so the compiler will point out whatever else has to follow.\n\nShall I make both changes?",
  });
}

async function scriptApi(model: Model) {
  await model.when("any float left", {
    say: "I'll check the order types.",
    run: "grep -rnE 'f64|Money' src",
  });
  await model.whenResult("pub total", {
    say: "None. Every total is a `Money`: whole cents and a currency.",
  });
  await model.when("GET /orders", {
    say: "I changed that field this morning.",
    reply: "An object: { amount: 4250, currency: EUR }, with the amount in cents.",
  });
  await model.whenResult("", { say: API_SUMMARY });
}
