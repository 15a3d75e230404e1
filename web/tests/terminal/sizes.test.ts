import { expect, test, type World } from "../support";
import { boxOf } from "../support/looking";
import { fileIn, layOut, PROJECT, Screen, script } from "./screen";

/** Notes each size that it is given, and each line that it reads. */
const WATCHER = String.raw`stty -echo; trap 'stty size >>sizes' WINCH; printf '\e[?1004;1000;1006h'; echo ready
  while :; do read -rt 0.1 && printf '\e[10;200H\e[1m@\e[m\r\n'; done`;

const sizesIn = (world: World) => async () =>
  (await fileIn(world, "sizes")()).split("\n").slice(0, -1);

async function heldAt200Columns(world: World) {
  await script(world, WATCHER);
  const native = await world.pane(["attach", `${PROJECT}/probe`]);
  await expect.poll(native.text).toContain("ready");
  await native.resize(200, 50);
  const sizes = sizesIn(world);
  await expect.poll(async () => (await sizes()).at(-1)).toBe("50 200");
  return { native, sizes, before: await sizes() };
}

test("looking never resizes, and shows the true size", async ({ world, openPage }) => {
  const { native, sizes, before } = await heldAt200Columns(world);
  const page = await openPage();
  const screen = await Screen.live(page, "probe");
  await screen.root.click();
  await page.mouse.wheel(0, -120);
  await page.setViewportSize({ width: 1400, height: 880 });
  await screen.root.getByText("200 × 50").waitFor();
  await native.press("\r");
  // The text is scaled anew only once the window's size has settled.
  const overhang = async () => {
    const [corner, pane] = [await screen.boxOf("@"), await screen.root.boundingBox()];
    return corner.x + corner.width - ((pane?.x ?? 0) + (pane?.width ?? 0));
  };
  await expect.poll(overhang).toBeLessThanOrEqual(0);
  await expect.poll(async () => (await screen.lines())[9]).toBe("@".padStart(200));
  await expect.poll(() => screen.rows.count()).toBe(50);
  expect(await sizes()).toEqual(before);
});

test("typing or Fit takes the size, and typing elsewhere takes it back", async ({
  world,
  openPage,
}) => {
  const { native, sizes } = await heldAt200Columns(world);
  const screen = await Screen.live(await openPage(), "probe");
  const fit = screen.root.getByRole("button", { name: "Fit here" });
  const rowsInForce = async () => parseInt((await sizes()).at(-1) ?? "");
  for (const take of [() => screen.press("a"), () => fit.click()]) {
    await fit.waitFor();
    await take();
    await fit.waitFor({ state: "detached" });
    await expect.poll(async () => (await sizes()).at(-1)).not.toBe("50 200");
    await expect.poll(() => screen.rows.count()).toBe(await rowsInForce());
    await native.press("b");
    await expect.poll(async () => (await sizes()).at(-1)).toBe("50 200");
  }
});

test("a second tab leaves the size alone until the first has gone", async ({ world, openPage }) => {
  await script(world, WATCHER);
  const first = await Screen.live(await openPage(), "probe");
  await first.shows("ready");
  const second = await Screen.live(
    await openPage({ viewport: { width: 1024, height: 700 } }),
    "probe",
  );
  await second.root.getByText("in another window").waitFor();
  const rows = await first.rows.count();
  await expect.poll(() => second.rows.count()).toBe(rows);
  await first.page.close();
  await expect.poll(() => second.rows.count()).toBeLessThan(rows);
});

test("a divider that is dragged through 30 widths is one resize", async ({ world, openPage }) => {
  const probe = await script(world, WATCHER);
  await layOut(world, probe, await world.start(PROJECT, "other"));
  const page = await openPage();
  const widths: number[] = [];
  page.on("websocket", (socket) => {
    if (!socket.url().endsWith(probe.id)) return;
    socket.on("framereceived", ({ payload }) => {
      if (typeof payload === "string" && payload.includes('"size"')) {
        widths.push((JSON.parse(payload) as { columns: number }).columns);
      }
    });
  });
  await page.reload();
  const screen = await Screen.live(page, "probe");
  await expect.poll(() => widths).not.toEqual([]);
  const divider = await boxOf(page.getByRole("separator").first());
  await page.mouse.move(divider.x + divider.width / 2, 400);
  const [before = 0, earlier] = [widths.at(-1), widths.length];
  await page.mouse.down();
  for (let step = 1; step <= 30; step++) await page.mouse.move(divider.x + step * 10, 400);
  await page.mouse.up();
  await expect.poll(() => widths.at(-1)).toBeGreaterThan(before + 30);
  await screen.press("Enter");
  await screen.shows("@");
  expect(widths.slice(earlier)).toHaveLength(1);
});
