import { create } from "zustand";
import { createJSONStorage, persist, type StateStorage } from "zustand/middleware";

/** State that belongs to this tab, and outlasts a reload. */
export function tabStore<State extends object>(name: string, initial: State) {
  const storage = createJSONStorage<State>(() => sessionStorage);
  return create<State>()(persist(() => initial, { name: `tieline.${name}`, storage }));
}

/** A reload finds what this tab left, whatever others did since. A new tab starts where the last one was. */
export const inheritedStorage: StateStorage = {
  getItem: (name) => sessionStorage.getItem(name) ?? localStorage.getItem(name),
  setItem: (name, value) => [sessionStorage, localStorage].forEach((it) => it.setItem(name, value)),
  removeItem: (name) => [sessionStorage, localStorage].forEach((it) => it.removeItem(name)),
};
