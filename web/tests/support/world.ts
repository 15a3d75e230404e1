/** A throwaway machine for one test: a home, projects, the real hub and agents. */

import { appendFile } from "node:fs/promises";
import path from "node:path";

import { expect } from "vitest";

import type {
  Command,
  Launcher,
  MessageView,
  TerminalState,
  TerminalView,
} from "../../src/hub/generated";
import { Fake, Model, type Outcome, Pane, succeeded } from "./handles";
import { Host } from "./host";
import type { Remote } from "./remote";

export type AgentKind = "claude" | "codex" | "gemini" | "opencode" | "copilot" | "pi" | "aider";
type Environment = Record<string, string>;

interface Place {
  /** The home, unless given. */
  folder?: string;
  env?: Environment;
}

interface FakeHandles {
  fake: number;
  pane: number;
  terminal: TerminalView;
}

/** Wherever a method takes a `project`, that is a name such as "shop". */
export class World {
  home = "";
  tielineHome = "";
  /** The page's address, with the token. */
  url = "";
  hubPid = 0;
  readonly #remote: Remote;
  readonly #pageEnv: Environment = {};

  private constructor(remote: Remote) {
    this.#remote = remote;
  }

  static async start(remote: Remote): Promise<World> {
    const world = new World(remote);
    Object.assign(world, await remote.ask<object>("folders"));
    await world.up();
    return world;
  }

  get origin(): string {
    return new URL(this.url).origin;
  }

  get token(): string {
    return new URL(this.url).searchParams.get("token") ?? "";
  }

  /** Runs `tieline up` again. The page's new terminals get `env`, and that of earlier calls. */
  async up(env: Environment = {}): Promise<void> {
    const outcome = await this.run("tieline", ["up", "--no-open", "--json"], {
      env: Object.assign(this.#pageEnv, env),
    });
    ({ url: this.url, pid: this.hubPid } = JSON.parse(succeeded(outcome)) as {
      url: string;
      pid: number;
    });
  }

  /** Stops the hub, runs SQL on its ledger and starts it again: for what takes too long to happen. */
  async editLedger(script: string): Promise<void> {
    await this.tieline("down");
    await this.#remote.ask({ sql: { script } });
    await this.up();
  }

  /** The folder of a git repository of that name, made on first use. The hub is not told. */
  project(name: string): Promise<string> {
    return this.#remote.ask({ project: { name } });
  }

  /** Like `project`, and lists it in the page. */
  async addProject(name: string): Promise<string> {
    const folder = await this.project(name);
    await this.call({ person: { add_project: { folder } } });
    return folder;
  }

  /** Gives the project a first commit, which a worktree needs. */
  async commit(project: string): Promise<void> {
    const author = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"];
    const folder = await this.project(project);
    succeeded(
      await this.run("git", [...author, "commit", "--allow-empty", "-m", "Start"], { folder }),
    );
  }

  /** Adds a launch profile, or anything else, to settings.toml. */
  addSettings(toml: string): Promise<void> {
    return appendFile(path.join(this.tielineHome, "settings.toml"), `\n${toml}\n`);
  }

  /** Runs any program to its end, whatever its status. */
  run(program: string, args: string[], place: Place = {}): Promise<Outcome> {
    return this.#remote.ask({ run: { program, args, ...place } });
  }

  /** Runs `tieline ARGS` as the person, which must succeed. Gives its output. */
  async tieline(...args: string[]): Promise<string> {
    return succeeded(await this.run("tieline", args));
  }

  /** Runs `tieline ARGS` in a terminal window of the person's own. */
  async pane(args: string[], place: Place = {}): Promise<Pane> {
    return new Pane(
      this.#remote,
      await this.#remote.ask({ openPane: { program: "tieline", args, ...place } }),
    );
  }

  /** Does what the page could, to prepare a test or to check on one. */
  call<View = unknown>(command: Command): Promise<View> {
    return this.#post("/api/call", command);
  }

  /** Opens a terminal as the page does. */
  async open(project: string, launcher: Launcher): Promise<TerminalView> {
    return this.#post("/api/terminals", { folder: await this.addProject(project), launcher });
  }

  /** A detached terminal that runs `command`: by default a plain shell with the prompt `shell>`. */
  async start(
    project: string,
    name: string,
    command = ["bash", "--norc", "--noprofile"],
    env: Environment = {},
  ) {
    const place = { folder: await this.project(project), env: { PS1: "shell> ", ...env } };
    succeeded(
      await this.run("tieline", ["run", "--detach", "--name", name, "--", ...command], place),
    );
    return this.terminal(`${project}/${name}`);
  }

  set(key: string, value: string): Promise<unknown> {
    return this.call({ person: { set: { key, value } } });
  }

  async waitForMessage(id: string, expected: object): Promise<MessageView> {
    const status = () => this.call<MessageView>({ anyone: { status: { id } } });
    await expect.poll(status).toMatchObject(expected);
    return status();
  }

  async terminals(): Promise<TerminalView[]> {
    return JSON.parse(await this.tieline("ls", "--json")) as TerminalView[];
  }

  /** By name, `project/name` or id. */
  async terminal(target: string): Promise<TerminalView> {
    const terminals = await this.terminals();
    const found = terminals.find(({ id, name, project }) =>
      [id, name, `${project}/${name}`].includes(target),
    );
    if (!found) throw new Error(`There is no terminal ${target}.`);
    return found;
  }

  async waitForState(target: string, state: TerminalState): Promise<TerminalView> {
    await expect.poll(() => this.terminal(target)).toMatchObject({ state });
    return this.terminal(target);
  }

  /** An idle fake agent in a detached terminal. */
  async fake(project: string, name: string): Promise<Fake> {
    const { fake, terminal } = await this.#startFake(project, name, false);
    return new Fake(this.#remote, fake, terminal);
  }

  /** An idle fake agent, and the person's own window that is attached to it. */
  async attachedFake(project: string, name: string): Promise<[Fake, Pane]> {
    const { fake, pane, terminal } = await this.#startFake(project, name, true);
    return [new Fake(this.#remote, fake, terminal), new Pane(this.#remote, pane)];
  }

  /** The fake agent that the page has opened in that terminal, once it is idle. */
  async findFake(target: string): Promise<Fake> {
    const { fake, terminal } = await this.#remote.ask<FakeHandles>({ findFake: { target } });
    return new Fake(this.#remote, fake, terminal);
  }

  /** A machine that `ssh NAME` logs in to. The hub is not told. */
  host(name: string): Promise<Host> {
    return Host.make(this.#remote, name);
  }

  /** Installs a real agent for the page to open. It trusts the project, and talks to the model returned. */
  async signIn(kind: AgentKind, project: string): Promise<Model> {
    const model = await this.#newModel(kind, project);
    await this.up(model.env);
    return model;
  }

  /** An idle real agent in a detached terminal. */
  async real(kind: AgentKind, project: string, name: string = kind, args: string[] = []) {
    const model = await this.#newModel(kind, project);
    const { id } = await this.start(project, name, [kind, ...args], model.env);
    return { ...(await this.waitForState(id, "idle")), model };
  }

  async #newModel(kind: AgentKind, project: string): Promise<Model> {
    const signIn = { kind, project: await this.project(project) };
    const { model, env } = await this.#remote.ask<{ model: number; env: Environment }>({ signIn });
    return new Model(this.#remote, model, env);
  }

  async #startFake(project: string, name: string, attached: boolean) {
    const startFake = { project: await this.project(project), name, attached };
    return this.#remote.ask<FakeHandles>({ startFake });
  }

  async #post<View>(route: string, body: object): Promise<View> {
    const response = await fetch(this.origin + route, {
      method: "POST",
      headers: {
        authorization: `Bearer ${this.token}`,
        origin: this.origin,
        "content-type": "application/json",
      },
      body: JSON.stringify(body),
    });
    if (!response.ok)
      throw new Error(`${route} refused ${JSON.stringify(body)}: ${await response.text()}`);
    return (await response.json()) as View;
  }
}
