// Light or dark: the person's choice in this browser, or else the system's.

import { create } from "zustand";
import { persist } from "zustand/middleware";

export type Theme = "light" | "dark";
export type ThemeChoice = Theme | "system";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export const useThemeChoice = create(
  persist<{ choice: ThemeChoice }>(() => ({ choice: "system" }), { name: "tieline.theme" }),
);

const useShown = create<Theme>(() => "light");

/** By the time that this changes, the tokens on the root element have their new values. */
export function useTheme(): Theme {
  return useShown();
}

export function followTheme(): void {
  apply();
  useThemeChoice.subscribe(apply);
  systemIsDark.addEventListener("change", apply);
}

function apply() {
  const { choice } = useThemeChoice.getState();
  const system = systemIsDark.matches ? "dark" : "light";
  const theme = choice === "system" ? system : choice;
  document.documentElement.dataset.theme = theme;
  useShown.setState(theme, true);
}
