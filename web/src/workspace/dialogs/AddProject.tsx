// The folder chooser. The field holds a path, and the list completes its last part.

import { CornerLeftUp, Folder, FolderGit2 } from "lucide-react";
import { useCallback, useId, useState, type KeyboardEvent } from "react";
import { FormDialog } from "../../design/Dialog";
import { reveal } from "../../design/reveal";
import { Select } from "../../design/Select";
import { call, get } from "../../hub/client";
import type { FolderListing } from "../../hub/generated";
import { withHost, withoutHost } from "../../hub/hosts";
import { useWorkspace } from "../../hub/store";
import { useLiveAnswer } from "../../hub/useLiveAnswer";
import { selectProject } from "../navigation";
import { closeDialog } from "../view";
import styles from "./AddProject.module.css";

/** No host has a space in its name. */
const HERE = { id: "this computer", label: "This computer" };

export function AddProject() {
  const hosts = useWorkspace((workspace) => workspace.hosts);
  const [host, setHost] = useState<string | null>(null);
  const [typed, setTyped] = useState("~/");
  const [active, setActive] = useState(-1);
  const listId = useId();
  const cut = typed.lastIndexOf("/") + 1;
  const part = typed.slice(cut).toLowerCase();
  const parent = withHost(typed.slice(0, cut), host);
  const { view, error, isLoading } = useLiveAnswer(useCallback(() => listFolder(parent), [parent]));
  const listing = isLoading ? undefined : view;

  const up =
    listing?.parent && part === ""
      ? [{ name: "..", path: listing.parent, is_repository: false }]
      : [];
  const matches = (listing?.folders ?? []).filter(
    ({ name }) =>
      name.toLowerCase().includes(part) && (!name.startsWith(".") || part.startsWith(".")),
  );
  const folders = [...up, ...matches];

  function type(path: string) {
    setTyped(path);
    setActive(-1);
  }

  const enter = (path: string) => type(withoutHost(path.endsWith("/") ? path : `${path}/`, host));

  function changeMachine(id: string) {
    setHost(id === HERE.id ? null : id);
    type("~/");
  }

  function takeKey(event: KeyboardEvent) {
    const chosen = folders[active];
    if (event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown") setActive(Math.min(active + 1, folders.length - 1));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, -1));
    else if (event.key === "Enter" && chosen) enter(chosen.path);
    else return;
    event.preventDefault();
  }

  async function add() {
    const { path } = await listFolder(withHost(typed, host));
    selectProject((await call({ person: { add_project: { folder: path } } })).folder);
  }

  return (
    <FormDialog title="Add a project" submitLabel="Add" onSubmit={add} onClose={closeDialog}>
      {hosts.length > 0 && (
        <Select
          label="Machine"
          isLabelHidden
          options={[HERE, ...hosts.map(({ name }) => ({ id: name, label: name }))]}
          value={host ?? HERE.id}
          onChange={changeMachine}
        />
      )}
      <input
        role="combobox"
        aria-label="Folder"
        aria-expanded={folders.length > 0}
        aria-controls={listId}
        aria-autocomplete="list"
        aria-activedescendant={active < 0 ? undefined : `${listId}-${active}`}
        autoFocus
        autoComplete="off"
        spellCheck={false}
        value={typed}
        // A pasted absolute path replaces what was there.
        onChange={({ target }) => type(target.value.replace(/^~\/(?=[/~])/, ""))}
        onKeyDown={takeKey}
      />
      <div className={styles.browser} onMouseDown={(event) => event.preventDefault()}>
        <ul id={listId} role="listbox" aria-label="Subfolders" hidden={folders.length === 0}>
          {folders.map(({ name, path, is_repository }, index) => {
            const Icon = name === ".." ? CornerLeftUp : is_repository ? FolderGit2 : Folder;
            return (
              <li
                key={path}
                id={`${listId}-${index}`}
                ref={index === active ? reveal : undefined}
                role="option"
                aria-selected={index === active}
                onClick={() => enter(path)}
              >
                <Icon size={15} strokeWidth={1.75} />
                <span>{name}</span>
                {is_repository && <small>git</small>}
              </li>
            );
          })}
        </ul>
        {matches.length === 0 && (
          <p>
            {error?.message ??
              (listing && (part ? "No folder here matches." : "No folders inside this one."))}
          </p>
        )}
      </div>
    </FormDialog>
  );
}

function listFolder(path: string): Promise<FolderListing> {
  return get(`/api/folders?${new URLSearchParams({ path })}`);
}
