// One page of what happened, latest first. Every page stays live, and only the first one grows.

import { ChevronLeft, ChevronRight } from "lucide-react";
import { Fragment, useCallback, useDeferredValue, useState, type KeyboardEvent } from "react";
import { Button } from "../design/Button";
import { Notice } from "../design/Notice";
import { call } from "../hub/client";
import type { Topic } from "../hub/generated";
import { useLiveAnswer } from "../hub/useLiveAnswer";
import { Entry } from "./Entry";
import styles from "./Feed.module.css";
import { Outdated, Pending } from "./Pending";
import { dayOf } from "./time";

/** About three screens. */
const PAGE_SIZE = 50;
/** So many lines of a new page are drawn at once, and the rest without holding up the page. */
const SCREENFUL = 18;

export function Feed({ topic, search }: { topic: Topic | null; search: string }) {
  const [paging, setPaging] = useState({ search, cursors: [] as number[] });
  if (paging.search !== search) setPaging({ search, cursors: [] });
  const { cursors } = paging;
  const before = cursors.at(-1) ?? null;
  const { view, error, isLoading } = useLiveAnswer(
    useCallback(
      async () => ({
        ...(await call({ person: { activity: { topic, search, before, limit: PAGE_SIZE } } })),
        search,
        before,
      }),
      [topic, search, before],
    ),
  );
  const shown = view && `${view.before} ${view.search}`;
  const isWhole = useDeferredValue(shown) === shown;
  const turnTo = (to: number[]) => setPaging({ search, cursors: to });

  const pager = (cursors.length > 0 || view?.next != null) && (
    <nav aria-label="Pages" className={styles.pager}>
      <Button
        size="small"
        variant="ghost"
        icon={ChevronLeft}
        isDisabled={cursors.length === 0}
        onPress={() => turnTo(cursors.slice(0, -1))}
      >
        Newer
      </Button>
      <span role="status">Page {cursors.length + 1}</span>
      <Button
        size="small"
        variant="ghost"
        isDisabled={view?.next == null}
        onPress={() => !isLoading && view?.next != null && turnTo([...cursors, view.next])}
      >
        Older <ChevronRight size={14} />
      </Button>
    </nav>
  );

  return (
    <div className={styles.feed} aria-busy={isLoading}>
      {view && <Outdated error={error} />}
      {!view ? (
        <Pending error={error} />
      ) : view.entries.length === 0 ? (
        <Empty topic={topic} search={search} />
      ) : (
        // The key sends the scroll back to the top.
        <div key={before} className={styles.entries} tabIndex={0} onKeyDown={step}>
          {view.entries.slice(0, isWhole ? undefined : SCREENFUL).map((entry, index) => {
            const [day, later] = [dayOf(entry.at), view.entries[index - 1]];
            return (
              <Fragment key={entry.position}>
                {(!later || dayOf(later.at) !== day) && <h2 className={styles.day}>{day}</h2>}
                <Entry entry={entry} search={view.search} />
              </Fragment>
            );
          })}
        </div>
      )}
      {pager}
    </div>
  );
}

/** The arrow keys go from one message to the next. */
function step(event: KeyboardEvent<HTMLElement>): void {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const lines = [...event.currentTarget.querySelectorAll("button")];
  const next = by && lines[lines.findIndex((line) => line === event.target) + by];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

function Empty({ topic, search }: { topic: Topic | null; search: string }) {
  if (search !== "") {
    return (
      <Notice title="Nothing found">
        <p>No entry holds every word of “{search}”.</p>
      </Notice>
    );
  }
  return topic === "link" ? (
    <Notice title="No links yet">
      <p>Each link that is asked for, made, changed or read through shows here.</p>
    </Notice>
  ) : (
    <Notice title={topic === "message" ? "No messages yet" : "Nothing has happened yet"}>
      <p>Mention another agent with @ in Agent Input, and follow the conversation here.</p>
    </Notice>
  );
}
