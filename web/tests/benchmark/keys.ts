/** How long a key takes to be painted in a terminal. `cargo xtask bench page` runs it. */

import { writeFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";

import { test } from "../support";
import { Screen, script } from "../terminal/screen";
import { timeToPaint } from "./stopwatch";

const { TIELINE_KEYS: KEYS, TIELINE_TIMES: TIMES } = process.env;
/** A person's keys fall anywhere within a frame, and not just after the last one. */
const LONGEST_PAUSE_MS = 1000 / 30;

test("each key is painted", async ({ world, openPage }) => {
  if (KEYS === undefined || TIMES === undefined) throw new Error("Run `cargo xtask bench page`.");
  await script(world, "stty raw -echo; printf 'parrot>'; exec cat");
  const screen = await Screen.live(await openPage(), "probe");
  await screen.shows("parrot>");
  await screen.input.focus();

  const times = [];
  let text = "parrot>";
  for (let number = 0; number < Number(KEYS); number++) {
    const key = (10 + (number % 26)).toString(36);
    text += key;
    times.push(
      await timeToPaint(screen.page, { selector: ".xterm-rows", text }, async () => {
        await setTimeout(Math.random() * LONGEST_PAUSE_MS);
        await screen.page.keyboard.press(key);
      }),
    );
  }
  await writeFile(TIMES, JSON.stringify(times));
});
