import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { connect } from "node:net";

import { onTestFinished } from "vitest";

import type { MessageView } from "../../src/hub/generated";
import { expect, test, type World } from "../support";
import { makeCertificate } from "./certificates";
import { Device, invite, keepToLoopback, pair, phoneOf, socketsForDevices } from "./device";
import { scanText } from "./qr";

const PAGE = { method: "GET", path: "/" } as const;
const SELF = { method: "GET", path: "/api/device" } as const;
/** More than the hub keeps open for strangers. */
const CROWD = 100;

async function refusalOfPair(world: World): Promise<string> {
  const { status, stderr } = await world.run("tieline", ["pair"]);
  expect(status).toBe(1);
  return stderr;
}

test("nothing listens until `tieline pair`, whose QR code pairs one device over TLS", async ({
  world,
}) => {
  await keepToLoopback(world);
  expect(socketsForDevices(world)).toEqual([]);

  const printed = await world.tieline("pair", "--role", "view");
  const url = scanText(printed.split("\n").filter((line) => /^[ ▀▄█]+$/.test(line))) ?? "";
  expect(url).toMatch(/^https:\/\/127\.0\.0\.1:\d+\/#pair=/);
  expect(printed).toContain(url);
  expect(socketsForDevices(world)).toEqual([new URL(url).host]);
  await expect(new Device(`http://${new URL(url).host}`).send(PAGE)).rejects.toThrow();

  const fingerprint = /^(\w\w:){31}\w\w$/m.exec(printed)?.[0] ?? null;
  const phone = await Device.at({ url, fingerprint });
  const code = new URL(url).hash.replace("#pair=", "");
  const replies = await Promise.all([
    phone.offer(code, "私の iPhone"),
    phone.offer(code, "私の iPhone"),
  ]);
  expect(replies.map(({ error }) => error?.code).sort()).toEqual(["bad_code", undefined]);
  expect(await world.tieline("devices")).toMatch(/私の iPhone +view/);
  expect((await phoneOf(world)).devices).toHaveLength(1);

  await world.set("phone.enabled", "false");
  expect(socketsForDevices(world)).toEqual([]);
});

test("a code ends with the next or with serving, and guessing ends after five tries", async ({
  world,
}) => {
  await keepToLoopback(world);
  const withdrawn = await invite(world);
  let phone = await Device.at(withdrawn);
  await world.set("phone.enabled", "false");
  await world.set("phone.enabled", "true");
  phone = await phone.follow(world);
  expect((await phone.offer(withdrawn.code)).error?.code).toBe("bad_code");

  const [replaced, { code }] = [await invite(world), await invite(world)];
  expect((await phone.offer(code, "Phone", { origin: "https://other.example" })).status).toBe(403);
  for (const wrong of [replaced.code, "", code.slice(0, -1), `${code}0`, world.token])
    expect((await phone.offer(wrong)).error?.code, wrong).toBe("bad_code");
  expect((await phone.offer(code)).status).toBe(429);
  expect((await phoneOf(world)).devices).toEqual([]);

  await pair(world, "view");
});

test("connections that stall keep no device out", async ({ world }) => {
  await keepToLoopback(world);
  const origin = "https://tieline.example";
  await world.set("phone.public_url", origin);
  // Without TLS, a hundred connections cost next to nothing.
  await world.set("phone.behind_proxy", "true");
  const { code } = await invite(world);
  const [address = ""] = socketsForDevices(world);
  const head = ["POST /api/pair HTTP/1.1", `Host: ${address}`, `Origin: ${origin}`];
  head.push("Content-Type: application/json", "Content-Length: 100", "", "{");

  for (let count = 0; count < CROWD; count++) {
    const socket = connect(Number(address.split(":")[1]), "127.0.0.1");
    onTestFinished(() => void socket.destroy());
    await once(socket, "connect");
    socket.on("error", () => socket.destroy()).write(head.join("\r\n"));
  }
  expect((await new Device(`http://${address}`).offer(code, "Phone", { origin })).status).toBe(200);
});

test("the next hub knows the devices, the certificate and what was done already", async ({
  world,
}) => {
  await keepToLoopback(world);
  await world.set("autopilot.nudge", "false");
  const [before, ann] = await Promise.all([pair(world, "control"), world.fake("shop", "ann")]);
  const revoked = await pair(world, "view");
  await world.tieline("revoke", "view");
  const sent = await world.tieline("link", "send", "ann", "Which port?", "--json");
  const { id } = await world.waitForMessage((JSON.parse(sent) as MessageView).id, {
    state: "delivered",
  });
  await world.waitForState(ann.id, "idle");
  const nudge = (device: Device, key: string, of = id) =>
    device.call({ person: { nudge: { id: of } } }, { "idempotency-key": key });

  expect((await nudge(before, "first", "m-00000000")).error?.code).toBe("unknown_id");
  expect((await nudge(before, "first")).status, "a refused try spends no key").toBe(200);
  await expect.poll(ann.prompts).toHaveLength(2);

  await world.tieline("down");
  await world.up();
  const phone = await before.follow(world);
  expect((await phone.send(SELF)).view).toMatchObject({ name: "control", role: "control" });
  expect((await phone.with(revoked.token).send(SELF)).status).toBe(401);
  expect((await nudge(phone, "first")).error?.code).toBe("already_done");

  await world.tieline("link", "send", "ann", "That is all.", "--no-reply");
  await ann.waitForPrompt("That is all.");
  expect((await ann.prompts()).slice(2).join()).not.toContain(id);
});

test("the person's own certificate is served, a renewed one at once, and a wrong key never", async ({
  world,
}) => {
  await keepToLoopback(world);
  const own = await makeCertificate(world, "own");
  const other = await makeCertificate(world, "other");
  await world.set("phone.certificate", own.file);
  await world.set("phone.key", other.keyFile);
  expect(await refusalOfPair(world)).toContain(`${other.keyFile} does not go with ${own.file}`);
  expect(socketsForDevices(world)).toEqual([]);

  await world.set("phone.key", own.keyFile);
  const phone = await pair(world, "view", own.pem);
  expect((await invite(world)).fingerprint).toBeNull();

  const renewed = await makeCertificate(world, "own");
  for (const file of [renewed.file, renewed.keyFile])
    await writeFile(file, `\uFEFF${(await readFile(file, "utf8")).replaceAll("\n", "\r\n")}`);
  expect((await new Device(phone.origin, renewed.pem, phone.token).send(SELF)).status).toBe(200);
  await expect(phone.send(SELF)).rejects.toThrow(/certificate/);
});

test("settings that cannot be served are refused with their cause", async ({ world }) => {
  await keepToLoopback(world);
  for (const url of ["http://tieline.example", `https://${"a".repeat(3000)}.example`])
    await expect(world.set("phone.public_url", url)).rejects.toThrow("bad_setting");

  await world.set("phone.port", new URL(world.origin).port);
  expect(await refusalOfPair(world)).toContain("phone.port");
  await world.set("phone.behind_proxy", "true");
  expect(await refusalOfPair(world)).toContain("phone.public_url");
  expect(JSON.stringify(await world.tieline("log", "--json"))).not.toContain("phone.enabled");
  await world.set("phone.behind_proxy", "false");
  await keepToLoopback(world);
  await world.addSettings("[loop_guard]\nminutes = 'ten'");
  expect(await refusalOfPair(world)).toContain("settings.toml");
  expect(socketsForDevices(world)).toEqual([]);
});
