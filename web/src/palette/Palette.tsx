import { Search } from "lucide-react";
import { useId, useState, type KeyboardEvent } from "react";
import { Dialog } from "react-aria-components";
import { classes } from "../design/classes";
import { closestFirst } from "../design/closeness";
import { isForInputMethod } from "../design/composing";
import { Overlay } from "../design/Dialog";
import type { Action } from "../design/Menu";
import menu from "../design/Menu.module.css";
import { reveal } from "../design/reveal";
import { useWorkspace } from "../hub/store";
import type { Scene } from "../workspace/scene";
import { closeDialog } from "../workspace/view";
import { commandGroups } from "./commands";
import styles from "./Palette.module.css";

export function Palette({
  scene,
  initialQuery,
}: {
  scene: Scene | undefined;
  initialQuery: string;
}) {
  const workspace = useWorkspace((all) => all);
  const [query, setQuery] = useState(initialQuery);
  // By id, so that a terminal which opens or closes meanwhile does not move the choice.
  const [activeId, setActiveId] = useState<string>();
  const listId = useId();

  const words = query.toLowerCase().split(/\s+/);
  const matches = ({ label }: Action) => words.every((word) => label.toLowerCase().includes(word));
  const groups = commandGroups(workspace, scene)
    .map(({ title, actions }) => ({
      title,
      actions: closestFirst(actions.filter(matches), words.at(-1) ?? "", ({ label }) => [label]),
    }))
    .filter(({ actions }) => actions.length > 0);
  const all = groups.flatMap(({ actions }) => actions);
  const active = all.find(({ id }) => id === activeId) ?? all[0];
  const optionId = (action: Action) => `${listId}-${all.indexOf(action)}`;

  function takeKey(event: KeyboardEvent) {
    if (!active || isForInputMethod(event.nativeEvent)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setActiveId(all.at((all.indexOf(active) + step) % all.length)?.id);
    else if (event.key === "Enter") choose(active);
    else return;
    event.preventDefault();
  }

  return (
    <Overlay onClose={closeDialog}>
      <Dialog aria-label="Command palette" className={classes(styles.palette)}>
        <div className={styles.field}>
          <Search size={16} />
          <input
            role="combobox"
            aria-label="Command"
            aria-expanded={all.length > 0}
            aria-controls={listId}
            aria-activedescendant={active && optionId(active)}
            placeholder="Go to a terminal or run a command"
            autoFocus
            autoComplete="off"
            spellCheck={false}
            value={query}
            onChange={({ target }) => {
              setQuery(target.value);
              setActiveId(undefined);
            }}
            onKeyDown={takeKey}
          />
        </div>
        <div
          id={listId}
          role="listbox"
          aria-label="Commands"
          className={styles.list}
          hidden={!active}
          onMouseDown={(event) => event.preventDefault()}
        >
          {groups.map(({ title, actions }) => (
            <div key={title} role="group" aria-label={title}>
              <div className={styles.heading} aria-hidden>
                {title}
              </div>
              {actions.map((action) => (
                <div
                  key={action.id}
                  id={optionId(action)}
                  ref={action === active ? reveal : undefined}
                  role="option"
                  className={menu.item}
                  aria-selected={action === active}
                  onPointerMove={() => setActiveId(action.id)}
                  onClick={() => choose(action)}
                >
                  {action.icon}
                  <span className={menu.label}>{action.label}</span>
                  {action.detail}
                </div>
              ))}
            </div>
          ))}
        </div>
        {!active && (
          <p role="status" className={styles.none}>
            Nothing matches.
          </p>
        )}
      </Dialog>
    </Overlay>
  );
}

function choose(action: Action) {
  closeDialog();
  action.run();
}
