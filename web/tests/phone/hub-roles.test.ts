import { once } from "node:events";
import { writeFile } from "node:fs/promises";

import type { FromPane, MessageView, ToPane } from "../../src/hub/generated";
import { expect, test, type World } from "../support";
import { Device, keepToLoopback, pair, phoneOf, type Reply, type Route } from "./device";
import { COMMANDS, nameOf } from "./verbs";

const RANKS = ["anybody", "view", "control", "computer"] as const;
type Rank = (typeof RANKS)[number];

const outranks = (needed: Rank, held: Rank) => RANKS.indexOf(needed) > RANKS.indexOf(held);
const successOf = ({ method }: Route) => (method === "SOCKET" ? 101 : 200);

/** Every route of both servers but that for pairing, each with a request that the least role is granted. */
async function routesOf(world: World): Promise<[Rank, Route][]> {
  const folder = await world.addProject("shop");
  const [ann, bob] = await Promise.all([world.fake("shop", "ann"), world.fake("shop", "bob")]);
  await writeFile(`${folder}/notes.txt`, "Port 8080");
  const shared = await ann.agent("link", "share", bob.address, "notes.txt");
  const opening = { folder, launcher: { kind: "shell" } };
  return [
    ["anybody", { method: "GET", path: "/" }],
    ["view", { method: "POST", path: "/api/call", body: { person: "terminals" } }],
    ["view", { method: "SOCKET", path: "/api/events" }],
    ["view", { method: "SOCKET", path: `/api/terminals/${ann.id}` }],
    ["view", { method: "GET", path: `/api/artifacts/${shared.id}` }],
    ["view", { method: "GET", path: "/api/device" }],
    ["view", { method: "PUT", path: "/api/push", body: null }],
    ["control", { method: "GET", path: `/api/files?folder=${encodeURIComponent(folder)}` }],
    ["control", { method: "POST", path: "/api/uploads?name=note.json", body: {} }],
    ["computer", { method: "GET", path: "/api/folders" }],
    ["computer", { method: "POST", path: "/api/terminals", body: opening }],
  ];
}

async function pairAll(world: World) {
  await keepToLoopback(world);
  const revoked = await pair(world, "control");
  await world.tieline("revoke", "control");
  const [view, control] = [await pair(world, "view"), await pair(world, "control")];
  const strangers = { unpaired: view.with(undefined), revoked, desktop: view.with(world.token) };
  return {
    paired: [
      ["view", view],
      ["control", control],
    ] as const,
    control,
    strangers,
  };
}

/** The hub names all its verbs when it is given another, so that a new one cannot be forgotten here. */
async function verbsOf(device: Device): Promise<string[]> {
  const known = async (command: object) => {
    const list = (await device.call(command)).error?.cause.split("expected")[1] ?? "";
    return list.match(/(?<=`)\w+(?=`)/g) ?? [];
  };
  const groups = await known({ other: null });
  const verbs = groups.map(async (group) =>
    (await known({ [group]: "other" })).map((verb) => `${group}.${verb}`),
  );
  return (await Promise.all(verbs)).flat();
}

/** A command that gets past the gate may still be refused, since it names nothing that exists. */
function verdict({ error }: Reply): string {
  const isStopped = error && ["signed_out", "forbidden", "bad_request"].includes(error.code);
  return isStopped ? error.code : "let through";
}

test("each route is open to its role and no other, and only to Tieline's own page", async ({
  world,
}) => {
  const routes = await routesOf(world);
  const { paired, control, strangers } = await pairAll(world);
  const atDesktop = new Device(world.origin, undefined, control.token);
  const foreign = ["https://other.example", control.origin.replace("https", "http"), "null"];

  for (const [least, route] of routes) {
    const statusFor = async (device: Device, headers = {}) =>
      (await device.send(route, headers)).status;
    const absent = route.method === "GET" ? 404 : 405;
    const expected = (held: Rank, refusal: number) =>
      least === "computer" ? absent : outranks(least, held) ? refusal : successOf(route);

    for (const [who, device] of Object.entries(strangers))
      expect(await statusFor(device), `${route.path}, ${who}`).toBe(expected("anybody", 401));
    for (const [role, device] of paired)
      expect(await statusFor(device), `${route.path}, ${role}`).toBe(expected(role, 403));
    expect(await statusFor(atDesktop), `${route.path} of the desktop`).toBe(401);
    for (const origin of [...foreign, world.origin, ...(route.method === "GET" ? [] : [undefined])])
      expect(await statusFor(control, { origin }), `${route.path} from ${origin}`).toBe(403);
  }
  expect(await world.terminals()).toHaveLength(2);
});

test("each command is open to its role and no other", async ({ world }) => {
  const { paired, control, strangers } = await pairAll(world);
  const names = new Set(Object.values(COMMANDS).flat().map(nameOf));
  expect([...names].sort()).toEqual((await verbsOf(control)).sort());

  for (const least of ["view", "control", "computer"] as const) {
    for (const command of COMMANDS[least]) {
      const tries = [
        ...Object.entries(strangers).map(([who, device]) => ({ who, device, is: "signed_out" })),
        ...paired.map(([who, device]) => {
          return { who, device, is: outranks(least, who) ? "forbidden" : "let through" };
        }),
      ];
      await Promise.all(
        tries.map(async ({ who, device, is }) => {
          expect(verdict(await device.call(command)), `${nameOf(command)}, ${who}`).toBe(is);
        }),
      );
    }
  }
});

test("a device that views reads a reply whole and leaves it unread, and hears of no other device", async ({
  world,
}) => {
  await keepToLoopback(world);
  const [view, ann] = await Promise.all([pair(world, "view"), world.fake("shop", "ann")]);
  const answer = "The port is 8080. ".repeat(500).trim();
  const sent = await world.tieline("link", "send", "ann", "Which port?", "--json");
  await ann.reply("Which port?", answer);
  const { reply } = await world.waitForMessage((JSON.parse(sent) as MessageView).id, {
    state: "answered",
  });

  expect((await view.call({ anyone: { show: { id: reply?.id } } })).view).toMatchObject({
    body: answer,
  });
  expect(JSON.parse(await world.tieline("link", "inbox", "--json"))).toMatchObject([
    { id: reply?.id },
  ]);

  const events = await view.open("/api/events");
  await expect.poll(() => events.frames[0]).toMatchObject({ terminals: [{ name: "ann" }] });
  expect(events.frames[0]).not.toHaveProperty("phone");
});

test("only control types, no device resizes, and revoking cuts that device's sockets alone", async ({
  world,
}) => {
  await keepToLoopback(world);
  const path = `/api/terminals/${(await world.start("shop", "sh")).id}`;
  const [view, control] = [await pair(world, "view"), await pair(world, "control")];
  const [watching, typing] = await Promise.all([view.open(path), control.open(path)]);
  const events = await control.open("/api/events");
  const sizes = () => (watching.frames as ToPane[]).filter((frame) => frame.type === "size");
  await expect.poll(sizes).toMatchObject([{ is_yours: false }]);
  const [before] = sizes();

  const palette = { is_dark: true, colours: {} };
  const grab: FromPane[] = [
    { type: "pane", columns: 33, rows: 11, cell_width: 8, cell_height: 16, palette },
    { type: "claim" },
  ];
  for (const line of [watching, typing])
    for (const frame of grab) line.socket.send(JSON.stringify(frame));
  watching.press("echo from the viewer\r");
  await watching.flush();
  typing.press("stty size\r");
  await expect.poll(() => watching.output).toContain(`${before?.rows} ${before?.columns}`);
  expect(watching.output).not.toContain("from the viewer");
  expect(sizes()).toEqual([before]);

  // A key that a stalled connection held up is never typed.
  const stalled = await control.open(path);
  stalled.socket.pause();
  for (let seconds = 0; seconds < 7; seconds++) await once(watching.socket, "ping");
  stalled.press("echo too late\r");
  stalled.socket.resume();
  await stalled.waitForCut();
  typing.press("echo in $((1+1)) time\r");
  await expect.poll(() => watching.output).toContain("in 2 time");
  expect(watching.output).not.toContain("too late");

  await world.tieline("revoke", "control");
  await Promise.all([typing.waitForCut(), events.waitForCut()]);
  await watching.flush();
  expect((await phoneOf(world)).devices).toMatchObject([{ name: "view" }]);

  await world.set("phone.enabled", "false");
  await watching.waitForCut();
});
