/** Brings one message into each state, and into each reason that a message can have. */

import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";

import type { MessageView, StateName } from "../../src/hub/generated";
import { expect, type Fake, type World } from "../support";
import { delegate, repository, setup } from "../worktrees/repository";

const PROJECT = "shop";
const FOCUS_LOST = "\x1b[O";
const TYPED_AND_ERASED = "x\x7f";

interface Fate {
  id: string;
  state: StateName;
  code: string | null;
}

export class Fates {
  readonly #world: World;
  readonly #ann: Fake;
  readonly #fates: Fate[] = [];

  private constructor(world: World, ann: Fake) {
    this.#world = world;
    this.#ann = ann;
  }

  /** Each message stays as it is returned. */
  static async bringAbout(world: World): Promise<MessageView[]> {
    for (const key of ["layout.auto", "autopilot.nudge", "autopilot.tell_asker"])
      await world.set(key, "false");
    await slowDownEcho(world);
    await addAgentWithoutSubmitKey(world);
    const fates = new Fates(world, await world.fake(PROJECT, "ann"));
    await fates.#acrossARestart();
    await Promise.all([
      fates.#unconfirmed(),
      fates.#behindScreens(),
      fates.#beforeAnEcho(),
      fates.#duringTurns(),
      fates.#blocked(),
      fates.#withAStoppedKeeper(),
      fates.#inAShell(),
      fates.#decided(),
      fates.#withNobodyToAnswer(),
      fates.#delegated(),
      fates.#beforeASetup(),
    ]);
    await fates.#underStricterSettings();
    return Promise.all(fates.#fates.map((fate) => fates.#waitFor(fate)));
  }

  /** Giving up takes ten minutes, and only an older keeper leaves a delivery interrupted. So these two are written into the ledger. */
  async #acrossARestart() {
    const [asking, stalled] = await Promise.all([this.#fake("asking"), this.#fake("stalled")]);
    const question = "Delete the database?";
    await asking.openDialog(question);
    const tried = await this.#ask(asking);
    await stalled.openDialog(question);
    const cutShort = await this.#ask(stalled);
    const unknown = { state: "unconfirmed", detail: { code: "interrupted" } };
    const state = {
      state: "queued",
      detail: { code: "gave_up", last: { code: "dialog", question } },
    };
    await this.#world.editLedger(
      `UPDATE messages SET state = '${JSON.stringify(state)}' WHERE id = '${tried}';
       UPDATE messages SET state = '${JSON.stringify(unknown)}', typed = 1 WHERE id = '${cutShort}'`,
    );
    await this.#expect(tried, "queued", "gave_up");
    await this.#expect(cutShort, "unconfirmed", "interrupted");
    await this.#expect(await this.#ask(asking), "queued", "dialog");
  }

  /** Each takes 15 s. */
  #unconfirmed() {
    return this.#afterCues("unconfirmed", {
      enter_withheld: (agent) => agent.stallBeforeEcho(),
      enter_ignored: (agent) => agent.swallowNextEnter(),
      no_evidence: (agent) => agent.holdTranscript(),
    });
  }

  async #behindScreens() {
    await this.#afterCues("queued", {
      starting: (agent) => agent.showStart(),
      other_view: (agent) => agent.enterShellMode(),
      unknown_screen: (agent) => agent.showUnknownScreen(),
    });
    const [drafting, keyboard] = await this.#world.attachedFake(PROJECT, "drafting");
    await keyboard.press("half a thought");
    await this.#world.waitForState(drafting.id, "draft");
    await this.#expect(await this.#ask(drafting), "queued", "draft");
  }

  /** The two reasons that last only until the agent has had time to show a key, or its focus. */
  async #beforeAnEcho() {
    const [typing, redrawing] = await Promise.all([
      this.#plain("typing"),
      this.#plain("redrawing"),
    ]);
    for (const agent of [typing, redrawing]) {
      const window = await this.#world.pane(["attach", agent.address]);
      await expect.poll(window.text).toContain("Ask me anything");
      await window.press(FOCUS_LOST + TYPED_AND_ERASED);
      await expect.poll(agent.typed).toBe(TYPED_AND_ERASED);
    }
    await this.#expect(await this.#ask(typing), "queued", "person_typing");
    await redrawing.enterShellMode();
    await this.#expect(await this.#ask(redrawing), "queued", "in_line");
  }

  async #duringTurns() {
    const [busy, hookless] = await Promise.all([this.#fake("busy"), this.#plain("hookless")]);
    await Promise.all([busy.work(), busy.holdTranscript(), hookless.work()]);
    const fetched = await this.#ask(busy);
    await busy.run("tieline-agent link inbox");
    await this.#expect(fetched, "delivering");
    await this.#expect(await this.#ask(busy), "queued", "working");
    const edited = await this.#ask(busy);
    await this.#world.call({ person: { set_editing: { id: edited, editing: true } } });
    await this.#expect(edited, "queued", "editing");
    await this.#expect(await this.#ask(busy, "--now"), "queued", "next_step");
    await this.#expect(await this.#ask(hookless, "--now"), "queued", "no_step_hook");
  }

  async #blocked() {
    const failing = await this.#fake("failing");
    await failing.workOnNextPrompt();
    const started = await this.#ask(failing);
    await this.#world.waitForMessage(started, { state: "delivered" });
    await failing.fail("You have reached your usage limit.");
    await this.#expect(started, "delivered", "turn_failed");
    await this.#expect(await this.#ask(failing), "queued", "turn_failed");

    const run = ["run", "--detach", "--name", "keyless", "--agent", "keyless", "--", "fake-plain"];
    await this.#world.run("tieline", run, { folder: await this.#world.project(PROJECT) });
    await this.#expect(await this.#askAsPerson("keyless"), "queued", "no_submit_key");
  }

  async #withAStoppedKeeper() {
    const agent = await this.#fake("stopped");
    const { stdout: keeper } = await agent.run("ps -o ppid= -p $PPID");
    await this.#world.waitForState(agent.id, "idle");
    process.kill(Number(keeper), "SIGSTOP");
    await this.#expect(await this.#ask(agent), "queued", "unresponsive");
  }

  async #inAShell() {
    const { id: shell } = await this.#world.start(PROJECT, "shell", ["cat"]);
    const typed = await this.#askAsPerson(shell);
    await this.#world.call({ person: { approve: { id: typed, edited: null } } });
    await this.#world.waitForMessage(typed, { state: "unconfirmed" });
    await this.#world.tieline("reject", typed);
    await this.#expect(typed, "cancelled", "dismissed");
    await this.#expect(await this.#askAsPerson(shell), "queued", "no_contract");
  }

  async #decided() {
    const world = this.#world;
    const bob = await this.#fake("bob");
    const answered = await this.#askAsPerson(bob.id);
    await bob.reply(answered, "8080");
    await this.#expect(answered, "answered");
    await this.#expect(await this.#ask(bob), "delivered");

    const abandoned = await this.#ask(bob);
    await world.waitForMessage(abandoned, { state: "delivered" });
    await bob.work();
    const nudge = await world.call<MessageView>({ person: { nudge: { id: abandoned } } });
    await world.tieline("reject", abandoned);
    await this.#expect(abandoned, "delivered", "stopped_waiting");
    await this.#expect(nudge.id, "cancelled", "obsolete");

    await world.tieline("connect", this.#ann.address, bob.address, "--mode", "confirm");
    const [withdrawn, rejected, unlinked] = await Promise.all([
      this.#ask(bob),
      this.#ask(bob),
      this.#ask(bob),
    ]);
    await this.#ann.agent("link", "cancel", withdrawn);
    await this.#expect(withdrawn, "cancelled", "withdrawn");
    await world.tieline("reject", rejected);
    await this.#expect(rejected, "cancelled", "rejected");
    await world.tieline("disconnect", this.#ann.address, bob.address);
    await this.#expect(unlinked, "cancelled", "link_removed");
    await world.tieline("connect", this.#ann.address, bob.address, "--mode", "confirm");
    await this.#expect(await this.#ask(bob), "queued", "approval");

    await writeFile(path.join(await world.project(PROJECT), ".env"), "PORT=8080");
    const reader = await this.#fake("reader");
    await this.#expect(await this.#ask(reader, "--attach", ".env"), "queued", "review");
  }

  async #withNobodyToAnswer() {
    const world = this.#world;
    const [leaving, cutOff] = await Promise.all([this.#fake("leaving"), this.#fake("cut-off")]);
    const { id: orphaned } = await leaving.agent("link", "send", cutOff.address, "Which port?");
    const unanswerable = await this.#ask(cutOff);
    for (const id of [orphaned, unanswerable])
      await world.waitForMessage(id, { state: "delivered" });
    await world.tieline("close", leaving.id);
    await this.#expect(orphaned, "delivered", "asker_gone");
    await world.tieline("disconnect", cutOff.address, this.#ann.address);
    await this.#expect(unanswerable, "delivered", "no_way_back");

    const absent = await this.#fake("absent");
    const stranded = await this.#ask(absent);
    await world.waitForMessage(stranded, { state: "delivered" });
    await world.tieline("close", absent.id);
    await this.#expect(stranded, "delivered", "receiver_gone");
  }

  async #delegated() {
    const delegate = async (...options: string[]) =>
      (await this.#ann.agent("link", "delegate", "fake-agent", "Review it", "--new", ...options))
        .id;
    // The project has no commit to make a worktree from.
    const doomed = await delegate("--worktree");
    await this.#world.run("tieline", ["approve", doomed]);
    await this.#expect(doomed, "failed", "cannot_start");
    await this.#expect(await delegate(), "queued", "delegation");
  }

  /** Each has a project of its own, since an approval holds for a whole project. */
  #beforeASetup() {
    const commands = { setup_approval: "true", setting_up: "cat", setup_failed: "echo No; false" };
    return Promise.all(
      Object.entries(commands).map(async ([code, command]) => {
        await repository(this.#world, code, setup(command));
        const id = await delegate(this.#world, await this.#world.fake(code, "lead"));
        await this.#world.waitForMessage(id, { reason: { code: "setup_approval" } });
        if (code !== "setup_approval") await this.#world.run("tieline", ["approve", id]);
        await this.#expect(id, "queued", code);
      }),
    );
  }

  async #underStricterSettings() {
    const world = this.#world;
    const [closing, removed, cat] = await Promise.all([
      this.#fake("closing"),
      this.#fake("removed"),
      this.#fake("cat"),
    ]);
    await Promise.all([closing.work(), removed.work()]);
    const [linked, direct, orphaned] = await Promise.all([
      this.#ask(closing),
      this.#askAsPerson(closing.id),
      this.#ask(removed),
    ]);
    await this.#ask(cat);
    await world.set("loop_guard.messages", "1");
    await this.#expect(await this.#ask(cat), "queued", "loop_guard");

    await world.set("links.auto_approve", "false");
    const unapproved = await cat.agent("link", "send", closing.address, "May I?");
    const waiting = await cat.agent("link", "send", "bob", "May I?");
    await this.#expect(waiting.id, "queued", "link_requested");
    await Promise.all([world.tieline("close", closing.id), world.tieline("close", removed.id)]);
    await world.tieline("rm", removed.id);
    await this.#expect(linked, "queued", "quarantined");
    await this.#expect(direct, "queued", "exited");
    await this.#expect(unapproved.id, "cancelled", "terminal_changed");
    await this.#expect(orphaned, "failed", "terminal_gone");
  }

  /** An agent for each code, which gets its cue and then a request. */
  #afterCues(state: StateName, cues: Record<string, (agent: Fake) => Promise<unknown>>) {
    return Promise.all(
      Object.entries(cues).map(async ([code, cue]) => {
        const agent = await this.#fake(code);
        await cue(agent);
        await this.#expect(await this.#ask(agent), state, code);
      }),
    );
  }

  #fake(name: string): Promise<Fake> {
    return this.#world.fake(PROJECT, name);
  }

  async #plain(name: string): Promise<Fake> {
    return this.#world.findFake((await this.#world.start(PROJECT, name, ["fake-plain"])).id);
  }

  async #ask({ address }: Fake, ...options: string[]): Promise<string> {
    return (await this.#ann.agent("link", "send", address, "Which port?", ...options)).id;
  }

  async #askAsPerson(target: string): Promise<string> {
    const receipt = await this.#world.tieline("link", "send", target, "Which port?", "--json");
    return (JSON.parse(receipt) as MessageView).id;
  }

  async #expect(id: string, state: StateName, code: string | null = null) {
    this.#fates.push({ id, state, code });
    await this.#waitFor({ id, state, code });
  }

  #waitFor({ id, state, code }: Fate): Promise<MessageView> {
    return this.#world.waitForMessage(id, { state, reason: code && { code } });
  }
}

/** From the next hub on, `fake-plain` may take longer to echo a key than any test runs. */
async function slowDownEcho(world: World) {
  const contract = path.join(world.tielineHome, "agents/fake-plain.toml");
  await writeFile(
    contract,
    (await readFile(contract, "utf8")).replace(/echo_ms = \d+/, "echo_ms = 500000"),
  );
}

/** The kind `keyless` submits with a key that Tieline cannot press. */
async function addAgentWithoutSubmitKey(world: World) {
  const contracts = path.join(world.tielineHome, "agents");
  const plain = await readFile(path.join(contracts, "fake-plain.toml"), "utf8");
  const unrecognised = plain.replace(/^recognise\..*$/m, "recognise.programs = []");
  await writeFile(
    path.join(contracts, "keyless.toml"),
    `${unrecognised}\n[submit]\nkeys = ["f9"]\n`,
  );
}
