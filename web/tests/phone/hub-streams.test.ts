// What holds for a device's WebSocket holds for the stream that takes its place.

import type { Frame } from "../../src/hub/generated";
import { expect, test } from "../support";
import { type Device, keepToLoopback, pair } from "./device";

function press(device: Device, stream: { id: string }, keys: string) {
  const body: Frame[] = [{ binary: btoa(keys) }];
  return device.send({ method: "POST", path: `/api/channels/${stream.id}`, body });
}

test("only control types through a stream, only through its own, and revoking ends it", async ({
  world,
}) => {
  await keepToLoopback(world);
  const path = `/api/terminals/${(await world.start("shop", "sh")).id}`;
  const [view, control] = [await pair(world, "view"), await pair(world, "control")];
  const [watching, typing] = await Promise.all([view.stream(path), control.stream(path)]);
  await expect.poll(() => typing.output).toContain("shell>");

  await press(view, watching, "echo from the viewer\r");
  expect((await press(view, typing, "echo from the viewer\r")).error?.code).toBe("unknown_id");
  expect((await press(view.with(undefined), typing, "echo from a stranger\r")).status).toBe(401);
  await press(control, typing, "echo $((6*7))\r");
  await expect.poll(() => watching.output).toContain("42");
  expect(watching.output).not.toContain("from");

  await world.tieline("revoke", "control");
  await expect.poll(() => [typing.hasEnded, watching.hasEnded]).toEqual([true, false]);
});
