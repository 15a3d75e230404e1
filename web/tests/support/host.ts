/** Another machine, with a real `sshd`, a home and files of its own. Only Linux has them. */

import type { TerminalView } from "../../src/hub/generated";
import { Fake } from "./handles";
import type { Remote } from "./remote";

export class Host {
  readonly #remote: Remote;
  readonly #name: string;

  private constructor(remote: Remote, name: string) {
    this.#remote = remote;
    this.#name = name;
  }

  static async make(remote: Remote, name: string): Promise<Host> {
    const host = new Host(remote, name);
    await host.#ask({ make: { added: false } });
    return host;
  }

  /** Ends the SSH connection and refuses new ones. */
  cut = () => this.#ask("cut");
  mend = () => this.#ask("mend");

  /** The folder there of a git repository of that name, made on first use. */
  project = (name: string) => this.#ask<string>({ project: { name } });

  /** Where the test finds what the host has at `path`. */
  onDisk = (path: string) => this.#ask<string>({ onDisk: { path } });

  /** The fake agent that the page has opened in that terminal, once it is idle. */
  async findFake(target: string): Promise<Fake> {
    const found = await this.#ask<{ fake: number; terminal: TerminalView }>({
      findFake: { target },
    });
    return new Fake(this.#remote, found.fake, found.terminal);
  }

  #ask<Value = null>(order: string | object): Promise<Value> {
    return this.#remote.ask({ host: { host: this.#name, order } });
  }
}
