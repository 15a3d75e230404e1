import { useDeferredValue } from "react";

/** Of cards with a few lines each. */
const SCREENFUL = 6;

/** The first few rows at once, and the rest without holding up the page. */
export function useScreenfulFirst<Row>(rows: Row[]): Row[] {
  return rows.slice(0, useDeferredValue(Infinity, SCREENFUL));
}
