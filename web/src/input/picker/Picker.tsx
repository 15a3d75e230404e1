// The mention picker. The keyboard focus stays in the editor, which is its combobox.

import {
  useId,
  useImperativeHandle,
  useLayoutEffect,
  useState,
  type KeyboardEvent,
  type Ref,
} from "react";
import { ProjectName } from "../../design/HostTag";
import { Kbd } from "../../design/Kbd";
import type { TerminalView } from "../../hub/generated";
import { useWorkspace } from "../../hub/store";
import { useOffers } from "../offers";
import { chipFor, type Chip } from "../source";
import { FileOption, OfferOption, TerminalOption } from "./Options";
import styles from "./Picker.module.css";
import { bestMatch, searchOffers, searchTerminals } from "./search";
import { useFiles } from "./useFiles";

const TABS = ["Terminals", "Files", "Agents"] as const;
type Tab = (typeof TABS)[number];

/** `takeKey` tells whether the key was the picker's. */
export interface PickerHandle {
  takeKey: (event: KeyboardEvent) => boolean;
}

/** The ids of the list and its active option, for the field that has the focus. */
export interface Cursor {
  list: string;
  option: string | undefined;
}

interface Props {
  self: TerminalView;
  query: string;
  /** Must be memoised. */
  onCursor: (cursor: Cursor | null) => void;
  onPick: (chip: Chip) => void;
  onClose: () => void;
  ref: Ref<PickerHandle>;
}

export function Picker({ self, query, onCursor, onPick, onClose, ref }: Props) {
  const id = useId();
  const [tab, setTab] = useState<Tab>("Terminals");
  const [moved, setMoved] = useState<{ query: string; key: string }>();
  const terminals = useWorkspace((workspace) => workspace.terminals);
  const files = useFiles(self.project_folder, query, tab === "Files");
  const allOffers = useOffers(self);

  const groups = tab === "Terminals" ? searchTerminals(terminals, query, self) : [];
  const matches = groups.flatMap((group) => group.terminals);
  const paths = tab === "Files" ? files.paths : [];
  const offers = tab === "Agents" ? searchOffers(allOffers, query) : [];
  const choices = new Map<string, Chip>([
    ...matches.map((terminal) => [terminal.id, chipFor(terminal)] as const),
    ...paths.map((path) => [path, { kind: "file", folder: self.project_folder, path }] as const),
    ...offers.map(({ agent }) => [agent, { kind: "helper", agent, worktree: false }] as const),
  ]);
  const keys = [...choices.keys()];
  const hasMoved = moved?.query === query && choices.has(moved.key);
  const active = hasMoved ? moved.key : (bestMatch(matches, query, self)?.id ?? keys.at(0));
  const isSearching = tab === "Files" && files.isStale;
  const optionId = (key: string) => `${id}-${encodeURIComponent(key)}`;
  const activeId = active === undefined ? undefined : optionId(active);

  useLayoutEffect(() => {
    onCursor({ list: id, option: activeId });
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
    return () => onCursor(null);
  }, [onCursor, id, activeId]);

  function choose(key: string | undefined) {
    const chip = key === undefined ? undefined : choices.get(key);
    // With nothing to pick, Enter only closes: a mistyped name must not send the message elsewhere.
    if (chip) onPick(chip);
    else onClose();
  }

  function move(by: number) {
    const key = keys.at((keys.indexOf(active ?? "") + by) % keys.length);
    if (key !== undefined) setMoved({ query, key });
  }

  function switchTab(by: number) {
    setTab(TABS.at((TABS.indexOf(tab) + by) % TABS.length) ?? tab);
  }

  useImperativeHandle(ref, () => ({
    takeKey({ key, altKey, ctrlKey, metaKey, shiftKey }) {
      if (altKey || ctrlKey || metaKey || (shiftKey && key !== "Tab")) return false;
      if (key === "Tab") switchTab(shiftKey ? -1 : 1);
      else if (key === "ArrowRight" || key === "ArrowLeft")
        switchTab(key === "ArrowRight" ? 1 : -1);
      else if (key === "ArrowDown" || key === "ArrowUp") move(key === "ArrowDown" ? 1 : -1);
      else if (key === "Escape") onClose();
      else if (key !== "Enter") return false;
      else if (!isSearching) choose(active);
      return true;
    },
  }));

  const option = (key: string) => ({
    id: optionId(key),
    isActive: key === active,
    onPoint: () => {
      if (key !== active) setMoved({ query, key });
    },
    onChoose: () => choose(key),
  });

  function whyEmpty(): string {
    if (tab === "Terminals") return query ? "No open agent matches." : "No agent is open.";
    if (tab === "Agents")
      return query ? "No installed agent or role matches." : "No agent is installed.";
    if (files.problem) return `${files.problem.cause} ${files.problem.next}`;
    return isSearching ? "Searching…" : "No file matches.";
  }

  return (
    <div className={styles.picker} onMouseDown={(event) => event.preventDefault()}>
      <div className={styles.header}>
        <div role="tablist" aria-label="What to mention">
          {TABS.map((name) => (
            <button
              key={name}
              type="button"
              role="tab"
              tabIndex={-1}
              aria-selected={name === tab}
              aria-controls={id}
              onClick={() => setTab(name)}
            >
              {name}
            </button>
          ))}
        </div>
        <span>
          <Kbd>Tab</Kbd> to switch
        </span>
      </div>
      <div id={id} role="listbox" aria-label={tab} aria-busy={isSearching} className={styles.list}>
        {groups.map(({ folder, name, host, terminals }) => (
          <div key={folder} role="group" aria-label={name}>
            <div aria-hidden className={styles.project}>
              <ProjectName name={name} host={host} />
            </div>
            {terminals.map((terminal) => (
              <TerminalOption
                key={terminal.id}
                terminal={terminal}
                isSelf={terminal.id === self.id}
                {...option(terminal.id)}
              />
            ))}
          </div>
        ))}
        {offers.length > 0 && (
          <div role="group" aria-label="Start a new agent">
            <div aria-hidden className={styles.project}>
              Start a new agent
            </div>
            {offers.map((offer) => (
              <OfferOption key={offer.agent} offer={offer} {...option(offer.agent)} />
            ))}
          </div>
        )}
        {paths.map((path) => (
          <FileOption key={path} path={path} {...option(path)} />
        ))}
      </div>
      <p role="status" className={styles.empty}>
        {keys.length === 0 && whyEmpty()}
      </p>
    </div>
  );
}
