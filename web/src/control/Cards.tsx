// The cards, project by project.

import { Button } from "../design/Button";
import { ProjectName } from "../design/HostTag";
import { keepFocus } from "../design/keepFocus";
import { Notice } from "../design/Notice";
import { useWorkspace } from "../hub/store";
import { AgentCard } from "./AgentCard";
import type { Card, Filter } from "./board";
import styles from "./MissionControl.module.css";
import { useControl } from "./panel";

/** In lines of text. A tall window has about so many. */
const SCREENFUL = 48;
/** The fewest lines that a card's heading, and a message on it, take. */
const LINES = { heading: 2, row: 6 };

const NOTHING: Record<Filter, string> = {
  needs: "Nothing needs you",
  queued: "Nothing is queued",
  awaiting: "No reply is awaited",
  unconfirmed: "Nothing is unconfirmed",
};

interface Props {
  cards: Card[];
  folder: string | null;
  filter: Filter | null;
  /** Until then, only a screenful is drawn. */
  isWhole: boolean;
}

export function Cards({ cards, folder, filter, isWhole }: Props) {
  const projects = useWorkspace((workspace) => workspace.projects);
  if (cards.length === 0) return <Nothing filter={filter} />;

  const order = projects.toSorted(
    (one, other) => Number(other.folder === folder) - Number(one.folder === folder),
  );
  const rank = ({ terminal }: Card) =>
    order.findIndex((it) => it.folder === terminal?.project_folder);
  const sorted = cards.toSorted((one, other) => rank(one) - rank(other));
  const shown = isWhole ? sorted : screenful(sorted);
  return [undefined, ...order].map((project) => {
    const own = shown.filter(({ terminal }) => terminal?.project_folder === project?.folder);
    if (own.length === 0) return null;
    return (
      <div key={project?.folder ?? ""} ref={keepFocus} className={styles.group}>
        <h3 className={styles.heading}>{project ? <ProjectName {...project} /> : "From you"}</h3>
        {own.map((card) => (
          <AgentCard key={card.terminal?.id ?? ""} {...card} />
        ))}
      </div>
    );
  });
}

function screenful(cards: Card[]): Card[] {
  let room = SCREENFUL;
  return cards.flatMap((card) => {
    if (room <= 0) return [];
    const peers =
      new Set(card.owes.map(({ from }) => from)).size +
      new Set(card.awaits.map(({ to }) => to)).size;
    room -= LINES.heading + peers + LINES.row * card.needs.length;
    const rows = card.rows.slice(0, Math.max(0, Math.ceil(room / LINES.row)));
    room -= LINES.row * rows.length;
    return { ...card, rows };
  });
}

function Nothing({ filter }: { filter: Filter | null }) {
  if (filter === null) {
    return (
      <Notice title="No agents are open">
        <p>Each agent gets a card here, with what it owes, what it awaits and what needs you.</p>
      </Notice>
    );
  }
  return (
    <Notice title={NOTHING[filter]}>
      <Button ref={keepFocus} size="small" onPress={() => useControl.setState({ filter: null })}>
        Show everything
      </Button>
    </Notice>
  );
}
