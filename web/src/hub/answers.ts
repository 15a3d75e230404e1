// The type of a command's answer.

import type { Answers } from "./generated";

export type Answer<C> = C extends { person: infer Verb } | { anyone: infer Verb }
  ? Answers[(Verb extends string ? Verb : keyof Verb) & keyof Answers]
  : never;
