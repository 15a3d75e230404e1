import { expect, test } from "../support";
import { HUB_AWAY } from "../support/calls";
import { workspaceOn } from "./workspace";

test("without the hub the page says so, keeps what it showed and comes back", async ({
  world,
  page,
  allowError,
}) => {
  allowError(HUB_AWAY);
  const ui = workspaceOn(page);
  const offline = page.getByRole("alert").getByText("Offline");
  await world.start("shop", "one");
  await ui.shows("one");

  process.kill(world.hubPid, "SIGTERM");
  await offline.waitFor();
  await expect.poll(() => page.title()).toBe("Offline · Tieline");
  await ui.shows("one");

  await world.up();
  await offline.waitFor({ state: "detached" });
  await world.start("shop", "two");
  await ui.row("two").waitFor();
});

test("after the hub is killed the page reconnects by itself", async ({
  world,
  page,
  allowError,
}) => {
  allowError(HUB_AWAY);
  const ui = workspaceOn(page);
  await world.start("shop", "one");
  await ui.shows("one");

  const reconnected = page.waitForEvent("websocket", (it) => it.url().endsWith("/api/events"));
  process.kill(world.hubPid, "SIGKILL");
  await reconnected;
  await expect.poll(() => page.title()).toMatch("one · shop");
  await ui.act("one", "Close");
  await ui.button("1 closed").waitFor();
});

test("a socket that has gone silent is given up and replaced", async ({ world, page }) => {
  await world.addProject("shop");
  // The socket of this first load must not be counted.
  await workspaceOn(page).button("shop").waitFor();
  let sockets = 0;
  await page.routeWebSocket("**/api/events", (socket) => {
    if (++sockets > 1) socket.connectToServer();
  });
  await page.clock.install();
  await page.reload();
  await page.getByText("Connecting…").waitFor();
  await expect.poll(() => sockets).toBe(1);

  await page.clock.fastForward("00:30");
  await workspaceOn(page).button("shop").waitFor();
});

test("with a stale token the page is signed out, until another tab signs in", async ({
  world,
  page,
  allowError,
}) => {
  allowError(/WebSocket|status of 401/);
  const { sidebar } = workspaceOn(page);
  await sidebar.waitFor();
  await page.evaluate(() => localStorage.setItem("tieline.token", "stale"));
  await page.reload();
  await page.getByRole("heading", { name: "Signed out" }).waitFor();

  await (await page.context().newPage()).goto(world.url);
  await sidebar.waitFor();
});

test("a mistake in the settings is shown as a warning", async ({ world, page }) => {
  await world.addSettings("[profiles.broken]\ncommand = 7");
  await page.getByRole("alert").getByText("settings.toml").waitFor();
});
