import type { Route } from "playwright-core";

import { promptsOf } from "../input/input";
import { expect, test } from "../support";
import { intercept } from "../support/calls";
import { fileIn, Screen, script } from "../terminal/screen";
import { pairedPhone, tap } from "./handset";

async function loseAnswer(route: Route) {
  await route.fetch();
  await route.abort("connectionreset");
}

test("an action whose answer is lost says so, and happens once when it is tried again", async ({
  world,
  tabs,
  allowError,
}) => {
  allowError(/ERR_CONNECTION_RESET/);
  const [ann, bob] = await Promise.all([world.fake("shop", "ann"), world.fake("shop", "bob")]);
  const { id } = await ann.agent("link", "send", "bob", "Which port?");
  await world.waitForMessage(id, { state: "delivered" });
  const phone = await pairedPhone(world, tabs, "control");
  const { page } = phone;
  const alert = (text: string) => page.getByRole("alert").getByText(text).waitFor();

  // The hub would carry out a second nudge, so only the key can prevent one.
  let stop = await intercept(page, "nudge", loseAnswer);
  await tap(phone.message(id), "Nudge");
  await alert("No answer came");
  await promptsOf(bob).toHaveLength(2);
  await stop();
  await tap(phone.message(id), "Nudge");
  await alert("The first try did arrive");

  await phone.openAgent("bob");
  stop = await intercept(page, "compose", loseAnswer);
  await phone.field.fill("Only once");
  await tap(page, "Send");
  await alert("Your text is kept");
  await stop();
  await page.reload();
  await tap(page, "Send");
  await expect.poll(() => phone.field.inputValue()).toBe("");

  await page.clock.install();
  await page.reload();
  const swallowed: Route[] = [];
  stop = await intercept(page, "compose", (route) => swallowed.push(route));
  await phone.field.fill("The last");
  await tap(page, "Send");
  await expect.poll(() => swallowed.length).toBe(1);
  await page.clock.fastForward("00:21");
  await alert("The hub does not answer");
  await stop();
  await tap(page, "Send");
  await bob.waitForPrompt("The last");
  expect((await bob.prompts()).slice(2).map((it) => it.trim())).toEqual(["Only once", "The last"]);
});

test("a phone pans a terminal without resizing it, and its keys work only while the screen is fresh", async ({
  world,
  tabs,
}) => {
  // It switches to application cursor keys and then to kitty's, and tells its size after each key.
  await script(
    world,
    String.raw`seq 300; stty -icanon -echo -icrnl
      for step in '3 [?1h' '3 [>1u' '5 [m' '1 [m' '1 [m'; do
        echo "ready for $((++count))"; set -- $step
        head -c $1 >>sent; stty size >>sizes; printf "\e$2"
      done; exec cat`,
  );
  const [sent, sizes] = [fileIn(world, "sent"), fileIn(world, "sizes")];
  const size = async () => {
    const { pid } = await world.terminal("probe");
    const { stdout } = await world.run("sh", [
      "-c",
      `stty size </dev/$(ps -o tty= -p ${pid} | xargs)`,
    ]);
    expect(stdout).toMatch(/^\d+ \d+\n$/);
    return stdout;
  };
  const alone = await size();
  const phone = await pairedPhone(world, tabs, "control");
  const { page } = phone;

  let isSilent = false;
  await page.routeWebSocket(/api/, (socket) => {
    if (isSilent) return;
    socket.connectToServer().onMessage((frame) => isSilent || socket.send(frame));
  });
  await page.reload();
  await phone.openAgent("probe");
  const screen = await Screen.live(page, "probe");
  const frame = page.getByRole("group", { name: "Screen of probe" });
  await screen.shows("ready for 1");
  await frame.evaluate((it) => it.scrollTo(50, 0));
  await expect.poll(async () => (await screen.lines())[0]).toBe("1");
  expect(await frame.evaluate((it) => it.scrollLeft)).toBe(50);
  await tap(page, "Show the whole width");
  await expect.poll(() => frame.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);

  for (const [index, key] of ["Up", "Up", "Esc"].entries()) {
    await tap(phone.keys, key);
    await screen.shows(`ready for ${index + 2}`);
  }
  expect(await sent()).toBe("\x1b[A\x1bOA\x1b[27u");
  expect(await sizes()).toBe(alone.repeat(3));

  const desktop = await Screen.live(await tabs.open(), "probe");
  await expect.poll(size).not.toBe(alone);
  await expect.poll(() => screen.rows.count()).toBe(await desktop.rows.count());
  const shared = await size();
  await page.setViewportSize({ width: 844, height: 390 });
  await tap(phone.keys, "y");
  await screen.shows("ready for 5");
  expect(await sizes()).toBe(alone.repeat(3) + shared);
  await desktop.page.close();

  // The sockets die without a word, as in a pocket. The page must know in the turn that it wakes.
  isSilent = true;
  const wake = () =>
    page.evaluate(async () => {
      document.dispatchEvent(new Event("visibilitychange"));
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
      return document.body.textContent;
    });
  expect(await wake()).toMatch(/Stale since .*\d/);
  expect(await phone.keys.getByRole("button", { disabled: false }).count()).toBe(0);
  isSilent = false;
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await phone.stale.waitFor({ state: "detached" });
  await tap(phone.keys, "1");
  await expect.poll(sent).toBe("\x1b[A\x1bOA\x1b[27uy1");
});
