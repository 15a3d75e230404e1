import { makeCertificate } from "../phone/certificates";
import { Device, keepToLoopback, phoneOf } from "../phone/device";
import { scanScreenshot } from "../phone/qr";
import { expect, test } from "../support";
import { audit } from "../support/audit";
import { openView } from "../views/views";
import { choose, description, enter, saved } from "./settings";

const FINGERPRINT = /^(\w\w:){31}\w\w$/;
const SIX_MINUTES_MS = 6 * 60_000;

test("a device pairs by the QR code in Settings, is listed, and is revoked there", async ({
  world,
  page,
}) => {
  await keepToLoopback(world);
  const view = await openView(page, "Settings");
  await view.getByRole("link", { name: "Phone" }).click();
  const access = view.getByRole("switch", { name: "Let paired devices in" });
  const pair = view.getByRole("button", { name: "Pair", exact: true });
  const qr = view.getByRole("img", { name: "QR code" });
  await view.getByText("No device is paired.").waitFor();
  expect(await access.isChecked()).toBe(false);

  await choose(view.getByRole("button", { name: "Role" }), "View");
  await pair.click();
  await expect.poll(() => access.isChecked()).toBe(true);
  await view
    .getByRole("timer")
    .getByText(/^[0-4]:\d\d$/)
    .waitFor();
  const url = scanScreenshot(await page.screenshot()) ?? "";
  const code = (await view.getByText(/^\w{4}-\w{4}-\w{4}$/).textContent()) ?? "";
  expect(url).toBe(`${(await phoneOf(world)).url}/#pair=${code}`);
  await audit(page, "Settings, Phone");

  const fingerprint = await view.getByText(FINGERPRINT).textContent();
  const stranger = await Device.at({ url, fingerprint });
  const name = "<b>Ann’s</b> iPhone";
  const phone = stranger.with((await stranger.offer(code, name)).view.token);
  await view.getByRole("status").getByText(`${name} has paired.`).waitFor();
  expect(await qr.count()).toBe(0);
  const row = view.getByRole("group", { name });
  await row.getByText("View", { exact: true }).waitFor();

  const events = await phone.open("/api/events");
  await row.getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("alertdialog").getByRole("button", { name: "Revoke" }).click();
  await events.waitForCut();
  await view.getByText("No device is paired.").waitFor();
  expect(await qr.count(), "a used code does not come back").toBe(0);

  await pair.click();
  await qr.waitFor();
  await access.press("Space");
  await view.getByRole("status").getByText("The code is out of date.").waitFor();
  expect((await phoneOf(world)).url).toBeNull();

  await pair.click();
  await qr.waitFor();
  await page.clock.setSystemTime(Date.now() + SIX_MINUTES_MS);
  await view.getByRole("status").getByText("The code has expired.").waitFor();
  expect(await qr.count()).toBe(0);
});

test("the connection's fields are saved, and say why devices cannot be served", async ({
  world,
  page,
}) => {
  const { file, keyFile } = await makeCertificate(world, "own");
  const view = await openView(page, "Settings");
  await view.getByRole("link", { name: "Phone" }).click();
  const field = (name: string) => view.getByRole("textbox", { name, exact: true });
  const pair = view.getByRole("button", { name: "Pair", exact: true });
  await enter(field("Address"), "127.0.0.1");
  await enter(field("Port"), "0");
  await enter(field("Certificate"), file);
  await saved(world, "phone.address").toBe("127.0.0.1");
  await saved(world, "phone.port").toBe(0);
  await saved(world, "phone.certificate").toBe(file);

  await pair.click();
  await view.getByRole("alert").getByText("each to a full path").waitFor();
  await view.getByRole("switch", { name: "Let paired devices in" }).press("Space");
  await view.getByText("They cannot be served.").waitFor();
  await enter(field("Key"), keyFile);
  await view.getByText(/^https:\/\/127\.0\.0\.1:\d+$/).waitFor();

  await enter(field("Public URL"), "http://tieline.example");
  await description(field("Public URL")).toContain("expected https://");
  await enter(field("Public URL"), "https://tieline.example");
  await view.getByRole("switch", { name: "Behind my own" }).press("Space");
  await saved(world, "phone.behind_proxy").toBe(true);
  await pair.click();
  await view.getByText("or open https://tieline.example there").waitFor();
  expect(await view.getByText(FINGERPRINT).count()).toBe(0);
  await enter(field("Public URL"), "https://moved.example");
  await view.getByRole("status").getByText("The code is out of date.").waitFor();
});
