// Changes to a layout, and where its panes and dividers go. Positions are fractions of the stage.

import type { Arrangement, Layout, TerminalId } from "../hub/generated";

export const MAX_PANES = 4;
/** No pane gets too small to read its header. */
const MIN_SHARE = 0.12;
const PANES: Record<Arrangement, number> = { single: 1, columns: 2, rows: 2, grid: MAX_PANES };

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Divider {
  axis: "x" | "y";
  position: number;
  min: number;
  max: number;
}

/** Keeps the focused terminal and as many others as fit, then fills up from `spare`. */
export function arranged(
  layout: Layout,
  arrangement: Arrangement,
  focused: TerminalId | undefined,
  spare: TerminalId[],
): Layout {
  const count = PANES[arrangement];
  const shown = layout.panes.filter((id) => id !== null);
  const kept = [...new Set([...shown, ...spare])].slice(0, count);
  if (focused !== undefined && !kept.includes(focused)) kept[count - 1] = focused;
  const panes = Array.from({ length: count }, (_, pane) => kept[pane] ?? null);
  return { arrangement, panes, sizes: [] };
}

/** A terminal that is on show already trades places with the pane's. */
export function withTerminal(layout: Layout, pane: number, terminal: TerminalId): Layout {
  const displaced = layout.panes[pane] ?? null;
  const panes = layout.panes.map((id) => (id === terminal ? displaced : id));
  return { ...layout, panes: panes.with(pane, terminal) };
}

export function withNewPane(layout: Layout): Layout {
  const arrangement = layout.arrangement === "single" ? "columns" : layout.arrangement;
  return { arrangement, panes: [...layout.panes, null], sizes: [] };
}

/** A grid keeps its four panes, so there the pane is emptied. */
export function withoutPane(layout: Layout, pane: number): Layout {
  if (layout.arrangement === "grid" || layout.panes.length === 1) {
    return { ...layout, panes: layout.panes.with(pane, null) };
  }
  const panes = layout.panes.toSpliced(pane, 1);
  return { arrangement: panes.length === 1 ? "single" : layout.arrangement, panes, sizes: [] };
}

/** As many panes as the arrangement draws, each terminal once, and a position for each divider. */
export function drawable(
  { arrangement, panes, sizes }: Layout,
  exists: (id: TerminalId) => boolean,
): Layout {
  const isLine = arrangement === "columns" || arrangement === "rows";
  const count = isLine ? Math.max(panes.length, 1) : PANES[arrangement];
  const even =
    arrangement === "grid"
      ? [0.5, 0.5]
      : Array.from({ length: count - 1 }, (_, index) => (index + 1) / count);
  const fits = sizes.length === even.length && sizes.every((size) => size > 0 && size < 1);
  return {
    arrangement,
    panes: Array.from({ length: count }, (_, pane) => {
      const id = panes[pane] ?? null;
      return id !== null && exists(id) && panes.indexOf(id) === pane ? id : null;
    }),
    sizes: fits ? sizes : even,
  };
}

export function boxOf({ arrangement, sizes }: Layout, pane: number): Box {
  const isGrid = arrangement === "grid";
  const across = isGrid ? sizes.slice(0, 1) : arrangement === "columns" ? sizes : [];
  const down = isGrid ? sizes.slice(1) : arrangement === "rows" ? sizes : [];
  const column = pane % (across.length + 1);
  const row = Math.floor(pane / (across.length + 1));
  const left = across[column - 1] ?? 0;
  const top = down[row - 1] ?? 0;
  return { left, top, width: (across[column] ?? 1) - left, height: (down[row] ?? 1) - top };
}

export function dividersOf({ arrangement, sizes }: Layout): Divider[] {
  const neighbours = arrangement === "grid" ? [] : sizes;
  return sizes.map((position, index) => ({
    axis: arrangement === "rows" || (arrangement === "grid" && index === 1) ? "y" : "x",
    position,
    min: (neighbours[index - 1] ?? 0) + MIN_SHARE,
    max: (neighbours[index + 1] ?? 1) - MIN_SHARE,
  }));
}

export function isSameLayout(one: Layout, other: Layout): boolean {
  const flat = ({ arrangement, panes, sizes }: Layout) =>
    JSON.stringify([arrangement, panes, sizes]);
  return flat(one) === flat(other);
}

export function percent(fraction: number): string {
  return `${fraction * 100}%`;
}
