// A message in a plain text field, where a mention is `@` and the name of something that was picked.

import { literally } from "../../design/literally";
import type { TerminalView } from "../../hub/generated";
import { chipFor, labelOf, mentionsIn, token, withoutMarkers, type Chip } from "../../input/source";

export interface Writing {
  text: string;
  /** Only these can be mentions, so that a name which is pasted or dictated stays text. */
  picked: Chip[];
  /** The answers stay with the terminals that it mentions. */
  isNote: boolean;
}

export interface Query {
  from: number;
  to: number;
  text: string;
}

export const BLANK: Writing = { text: "", picked: [], isNote: false };

/** Japanese has no spaces, and its keyboards give a wide `@`. An email address is no query. */
const QUERY = /(?<![\w.+-])[@＠]([^\s@＠]*)$/;
/** What would make a name the start of a longer one. */
const GOES_ON = String.raw`(?![\w/-]|\.\w)`;

/** The `@word` that ends at the caret. */
export function queryAt(text: string, caret: number): Query | null {
  const found = QUERY.exec(text.slice(0, caret));
  return found && { from: found.index, to: caret, text: found[1] ?? "" };
}

export function withPick(writing: Writing, { from, to }: Query, chip: Chip) {
  const start = `${writing.text.slice(0, from)}${nameOf(chip)} `;
  const text = start + writing.text.slice(to).replace(/^ /, "");
  const picked = [...writing.picked.filter((it) => nameOf(it) !== nameOf(chip)), chip];
  return { writing: { ...writing, text, picked }, caret: start.length };
}

/** The form that the computer's editor would have for it. */
export function sourceOf({ text, picked, isNote }: Writing, self: TerminalView): string {
  const tokens = new Map(picked.map((chip) => [nameOf(chip), token(chip)]));
  const names = [...tokens.keys()].toSorted((one, other) => other.length - one.length);
  const mention = new RegExp(`(?:${names.map(literally).join("|")})${GOES_ON}`, "g");
  const source = withoutMarkers(text).replace(mention, (name) => tokens.get(name) ?? name);
  const asksOthers = !isNote && mentionsIn(source).some(({ id }) => id !== self.id);
  return asksOthers ? `${token(chipFor(self))} ${source}` : source;
}

function nameOf(chip: Chip): string {
  return `@${labelOf(chip, [])}`;
}
