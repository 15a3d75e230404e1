/** The set-up that most tests of Agent Input share. Each part is made only for a test that names it. */

import { test as base, type Fake } from "../support";
import { inputOn } from "./input";

interface Fixtures {
  /** In the project `shop`. */
  ann: Fake;
  /** In the project `api`. */
  bob: Fake;
  /** Open for ann, with the keyboard. */
  input: ReturnType<typeof inputOn>;
}

export const test = base.extend<Fixtures>({
  ann: async ({ world }, provide) => provide(await world.fake("shop", "ann")),
  bob: async ({ world }, provide) => provide(await world.fake("api", "bob")),
  input: async ({ page, ann }, provide) => {
    const input = inputOn(page);
    await input.openFor(ann.name);
    await provide(input);
  },
});
