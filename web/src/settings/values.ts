// Settings as the text that `set` takes.

import { call } from "../hub/client";
import type { Setting } from "../hub/generated";

export interface Role {
  name: string;
  agent: string;
  /** Empty for the agent's default. */
  model: string;
}

export function set(key: string, value: string): Promise<unknown> {
  return call({ person: { set: { key, value } } });
}

/** A list is comma-separated, and a setting that is absent is empty. */
export function textOf(settings: readonly Setting[], key: string): string {
  return String(settings.find((setting) => setting.key === key)?.value ?? "");
}

export function rolesIn(settings: readonly Setting[]): Role[] {
  return settings.flatMap(({ key, value }) => {
    const name = /^roles\.(.+)\.agent$/.exec(key)?.[1];
    if (name === undefined) return [];
    return { name, agent: String(value), model: textOf(settings, `roles.${name}.model`) };
  });
}
