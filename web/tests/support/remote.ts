/** The line to `remote-world`, the Rust test kit's process. Its orders are in crates/testkit/src/remote. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";

/** Where cargo puts what it builds. `cargo xtask test` says so, in case it has been moved. */
export const binaries =
  process.env.TIELINE_BINARIES ?? path.resolve(import.meta.dirname, "../../../target/debug");

export const scratch = path.join(binaries, "../tmp");

type Response = { id: number; value: unknown } | { id: number; error: string };

export class Remote {
  readonly #process = spawn(
    path.join(binaries, "examples/remote-world"),
    [path.join(binaries, "tieline"), scratch],
    {
      stdio: ["pipe", "pipe", "inherit"],
      // Out of reach of Ctrl+C, so that it lives to clean up.
      detached: true,
    },
  );
  readonly #waiting = new Map<number, (response: Response) => void>();
  readonly #ended = once(this.#process, "exit").then(([status]) => {
    if (status !== 0) throw new Error(`remote-world ended with ${String(status)}`);
  });
  #sent = 0;

  constructor() {
    createInterface(this.#process.stdout).on("line", (line) => {
      const response = JSON.parse(line) as Response;
      this.#waiting.get(response.id)?.(response);
    });
  }

  async ask<Value = null>(order: string | object): Promise<Value> {
    const id = this.#sent++;
    const response = await new Promise<Response>((resolve, reject) => {
      this.#waiting.set(id, resolve);
      this.#ended.catch(reject);
      this.#process.stdin.write(`${JSON.stringify({ id, order })}\n`);
    });
    if ("error" in response) throw new Error(response.error);
    return response.value as Value;
  }

  /** Ends the world's processes and removes its files. */
  async close(): Promise<void> {
    this.#process.stdin.end();
    await this.#ended;
  }
}
