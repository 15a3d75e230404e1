// Which terminals and new agents the picker offers for a query, and in what order.

import { closestFirst, distanceOf, folded } from "../../design/closeness";
import type { TerminalView } from "../../hub/generated";
import { withoutHost } from "../../hub/hosts";
import { addressOf, isOpenAgent } from "../../hub/terminals";
import type { Offer } from "../offers";

export interface ProjectGroup {
  folder: string;
  name: string;
  host: string | null;
  terminals: TerminalView[];
}

/** This terminal's project comes first. */
export function searchTerminals(
  terminals: readonly TerminalView[],
  query: string,
  self: TerminalView,
) {
  const matches = closestFirst(terminals, query, namesOf).filter(
    (it) => isOpenAgent(it) && folded(addressOf(it)).includes(folded(query)),
  );
  const folders = new Set([self.project_folder, ...matches.map((it) => it.project_folder)]);
  return [...folders].flatMap((folder): ProjectGroup[] => {
    const members = matches.filter((it) => it.project_folder === folder);
    const [first] = members;
    return first ? [{ folder, name: first.project, host: first.host, terminals: members }] : [];
  });
}

/** What Enter picks unless the person moves: the closest name, and another terminal before this one. */
export function bestMatch(matches: readonly TerminalView[], query: string, self: TerminalView) {
  const distance = (terminal: TerminalView) =>
    2 * distanceOf(namesOf(terminal), query) + (terminal.id === self.id ? 1 : 0);
  return matches.toSorted((a, b) => distance(a) - distance(b)).at(0);
}

export function searchOffers(offers: readonly Offer[], query: string): Offer[] {
  const holds = (text: string) => folded(text).includes(folded(query));
  const byName = closestFirst(offers, query, ({ agent }) => [agent]).filter(({ agent }) =>
    holds(agent),
  );
  return [...new Set([...byName, ...offers.filter(({ detail }) => holds(detail))])];
}

function namesOf(terminal: TerminalView): string[] {
  return [terminal.name, withoutHost(terminal.project, terminal.host), addressOf(terminal)];
}
