/** Node in the place of a phone: it speaks to a world's hub as the page does, and checks the certificate. */

import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import tls from "node:tls";

import { createParser } from "eventsource-parser";
import { WebSocket } from "ws";

import type {
  DeviceRole,
  Frame,
  Paired,
  Pairing,
  PhoneView,
  Refusal,
} from "../../src/hub/generated";
import { expect, type World } from "../support";
import { listeningAddresses } from "../support/listening";

type Headers = Record<string, string | undefined>;

export interface Route {
  method: "GET" | "POST" | "PUT" | "SOCKET";
  path: string;
  body?: unknown;
}

export interface Reply<View = unknown> {
  status: number;
  /** Of a refusal. */
  error?: Refusal;
  view: View;
}

/** An open WebSocket, and all that has come over it. */
export class Line {
  readonly socket: WebSocket;
  readonly frames: unknown[] = [];
  output = "";

  constructor(socket: WebSocket) {
    this.socket = socket;
    socket.on("message", (data: Buffer, isBinary) => {
      if (isBinary) this.output += data.toString();
      else this.frames.push(JSON.parse(data.toString()));
    });
  }

  press(keys: string): void {
    this.socket.send(Buffer.from(keys));
  }

  /** Returns once the hub has read all that was sent. */
  async flush(): Promise<void> {
    this.socket.ping();
    await once(this.socket, "pong");
  }

  async waitForCut(): Promise<void> {
    await expect.poll(() => this.socket.readyState).toBe(WebSocket.CLOSED);
  }
}

export class Device {
  readonly origin: string;
  /** The one certificate that it trusts. */
  readonly certificate: string | undefined;
  readonly token: string | undefined;

  constructor(origin: string, certificate?: string, token?: string) {
    this.origin = origin;
    this.certificate = certificate;
    this.token = token;
  }

  /** Unpaired. Without a `certificate`, it accepts the one with the pairing's fingerprint, as a person would. */
  static async at(
    { url, fingerprint }: Pick<Pairing, "url" | "fingerprint">,
    certificate?: string,
  ): Promise<Device> {
    const { origin } = new URL(url);
    if (certificate !== undefined) return new Device(origin, certificate);
    const shown = await certificateAt(origin);
    expect(shown.fingerprint256).toBe(fingerprint);
    return new Device(origin, shown.toString());
  }

  with(token: string | undefined): Device {
    return new Device(this.origin, this.certificate, token);
  }

  /** Any free port is another one each time that the hub starts serving. */
  async follow(world: World): Promise<Device> {
    const { url } = await phoneOf(world);
    return new Device(url ?? expect.unreachable("nothing is served"), this.certificate, this.token);
  }

  offer(code: string, name = "Phone", headers: Headers = {}): Promise<Reply<Paired>> {
    return this.send({ method: "POST", path: "/api/pair", body: { code, name } }, headers);
  }

  call<View>(command: object, headers: Headers = {}): Promise<Reply<View>> {
    return this.send({ method: "POST", path: "/api/call", body: command }, headers);
  }

  /** A header that is undefined is left out. */
  async send<View>({ method, path, body }: Route, headers: Headers = {}): Promise<Reply<View>> {
    const own = method === "SOCKET" ? this.#socketHeaders() : this.#requestHeaders();
    const all = Object.entries<string | undefined>({ origin: this.origin, ...own, ...headers });
    const request = (this.origin.startsWith("https:") ? https : http).request(this.origin + path, {
      method: method === "SOCKET" ? "GET" : method,
      headers: Object.fromEntries(all.filter(([, value]) => value !== undefined)),
      ca: this.certificate,
      agent: false,
    });
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on("response", resolve).on("error", reject);
      request.on("upgrade", (upgraded, socket) => {
        socket.destroy();
        resolve(upgraded);
      });
      request.end(JSON.stringify(body));
    });
    const status = response.statusCode ?? 0;
    const content = status === 101 ? "" : await text(response);
    const isJson = response.headers["content-type"] === "application/json";
    const view: unknown = isJson ? JSON.parse(content) : content;
    return { status, error: (view as { error?: Refusal } | null)?.error, view: view as View };
  }

  async open(path: string): Promise<Line> {
    const options = { origin: this.origin, ca: this.certificate };
    const line = new Line(new WebSocket(this.origin + path, this.#protocols(), options));
    await once(line.socket, "open");
    return line;
  }

  /** Opens a channel as a page without WebSockets does. */
  async stream(path: string) {
    const headers = { ...this.#requestHeaders(), origin: this.origin, accept: "text/event-stream" };
    const request = https.get(this.origin + path, { headers, ca: this.certificate, agent: false });
    const [response] = (await once(request, "response")) as [IncomingMessage];
    const stream = { id: "", output: "", hasEnded: false };
    const parser = createParser({
      onEvent: ({ data }) => {
        const frame = JSON.parse(data) as Frame;
        if ("opened" in frame) stream.id = frame.opened;
        if ("binary" in frame) stream.output += atob(frame.binary);
        const body = "ping" in frame && [{ pong: frame.ping }];
        // The hub may end the stream before this arrives.
        if (body)
          this.send({ method: "POST", path: `/api/channels/${stream.id}`, body }).catch(String);
      },
    });
    response.setEncoding("utf8").on("data", (chunk: string) => parser.feed(chunk));
    response.on("error", String).on("close", () => (stream.hasEnded = true));
    await expect.poll(() => stream.id).not.toBe("");
    return stream;
  }

  #protocols(): string[] {
    return this.token === undefined ? ["tieline"] : ["tieline", this.token];
  }

  #requestHeaders(): Headers {
    const authorization = this.token && `Bearer ${this.token}`;
    return { authorization, "content-type": "application/json" };
  }

  #socketHeaders(): Headers {
    return {
      connection: "upgrade",
      upgrade: "websocket",
      "sec-websocket-version": "13",
      "sec-websocket-key": btoa("sixteen letters."),
      "sec-websocket-protocol": this.#protocols().join(", "),
    };
  }
}

/** No test's hub may be reached from another machine. */
export async function keepToLoopback(world: World): Promise<void> {
  await world.set("phone.address", "127.0.0.1");
  await world.set("phone.port", "0");
}

export function invite(world: World, role: DeviceRole = "control"): Promise<Pairing> {
  return world.call({ person: { pair: { role } } });
}

/** The device is named after its role. */
export async function pair(world: World, role: DeviceRole, certificate?: string): Promise<Device> {
  const pairing = await invite(world, role);
  const stranger = await Device.at(pairing, certificate);
  const paired = await stranger.offer(pairing.code, role);
  expect(paired).toMatchObject({ status: 200, view: { device: { name: role, role } } });
  return stranger.with(paired.view.token);
}

export function phoneOf(world: World): Promise<PhoneView> {
  return world.call({ person: "devices" });
}

/** Where the hub listens besides the desktop's port. */
export function socketsForDevices(world: World): string[] {
  return listeningAddresses(world.hubPid).filter((it) => it !== new URL(world.origin).host);
}

async function certificateAt(origin: string): Promise<X509Certificate> {
  const { hostname: host, port } = new URL(origin);
  const socket = tls.connect({ host, port: Number(port), rejectUnauthorized: false });
  await once(socket, "secureConnect");
  const shown = new X509Certificate(socket.getPeerCertificate().raw);
  socket.destroy();
  return shown;
}
