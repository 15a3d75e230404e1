// What Mission Control shows: the workspace's rows, counted and dealt out to cards.

import { shallow } from "zustand/shallow";
import type {
  MessageRow,
  MessageView,
  NeedView,
  TerminalId,
  TerminalView,
  Workspace,
} from "../hub/generated";
import { awaitsReply } from "../hub/messages";
import { isOpenAgent } from "../hub/terminals";

export const FILTERS = ["needs", "queued", "awaiting", "unconfirmed"] as const;
export type Filter = (typeof FILTERS)[number];

const PASSES: Record<Filter, (row: MessageRow) => boolean> = {
  needs: ({ need }) => need !== null,
  queued: ({ message }) => message.state === "queued" || message.state === "delivering",
  awaiting: ({ message }) => awaitsReply(message),
  unconfirmed: ({ message }) => message.state === "unconfirmed",
};

export interface Card {
  /** Undefined for the person's own, which has the agents that they asked to start. */
  terminal: TerminalView | undefined;
  /** Its dialog or failed turn, and links to it. */
  needs: NeedView[];
  /** Those that need the person come first, and else the oldest. */
  rows: MessageRow[];
  /** Requests that it has been given, oldest first. */
  owes: MessageView[];
  /** Its own open requests, oldest first. */
  awaits: MessageView[];
}

export interface Board {
  counts: Record<Filter, number>;
  cards: Card[];
  settled: MessageView[];
}

interface Ends {
  from_id: TerminalId | null;
  to_id: TerminalId | null;
}

type Source = Pick<Workspace, "terminals" | "needs" | "open" | "settled">;

/** A project's board has all that goes in or out of it, so it may have cards from elsewhere. */
export function boardOf(source: Source, folder: string | null, filter: Filter | null): Board {
  const cards = new Map<TerminalId | null, Card>(source.terminals.map((it) => [it.id, blank(it)]));
  const own = blank(undefined);
  const isHere = (id: TerminalId | null) =>
    folder === null || cards.get(id)?.terminal?.project_folder === folder;
  const touches = ({ from_id, to_id }: Ends) => isHere(from_id) || isHere(to_id);
  // The receiver may be the person, or an agent that has yet to be started.
  const homeOf = ({ from_id, to_id }: Ends) => cards.get(to_id) ?? cards.get(from_id) ?? own;

  const rows = source.open.filter(({ message }) => touches(message));
  const needs = source.needs.filter((need) => !need.message && touches(endsOf(need)));
  const shown = filter ? rows.filter(PASSES[filter]) : rows;

  for (const row of shown.toSorted((one, other) => Number(!one.need) - Number(!other.need)))
    homeOf(row.message).rows.push(row);
  if (filter === null || filter === "needs")
    for (const need of needs) homeOf(endsOf(need)).needs.push(need);
  for (const { message } of source.open) {
    if (awaitsReply(message)) cards.get(message.to_id)?.owes.push(message);
    if (message.kind === "request") cards.get(message.from_id)?.awaits.push(message);
  }

  const isShown = ({ terminal, rows, needs }: Card) =>
    rows.length + needs.length > 0 ||
    (filter === null && terminal !== undefined && isOpenAgent(terminal) && isHere(terminal.id));
  const count = (of: Filter) => rows.filter(PASSES[of]).length;
  return {
    counts: {
      needs: count("needs") + needs.length,
      queued: count("queued"),
      awaiting: count("awaiting"),
      unconfirmed: count("unconfirmed"),
    },
    cards: [own, ...cards.values()].filter(isShown),
    settled: filter === null ? source.settled.filter(touches) : [],
  };
}

/** Each frame deals new lists, mostly of the same rows. */
export function isSameCard(one: Card, other: Card): boolean {
  return (Object.keys(one) as (keyof Card)[]).every((part) => shallow(one[part], other[part]));
}

function blank(terminal: TerminalView | undefined): Card {
  return { terminal, needs: [], rows: [], owes: [], awaits: [] };
}

function endsOf({ link, terminal }: NeedView): Ends {
  return link ?? { from_id: null, to_id: terminal?.id ?? null };
}
