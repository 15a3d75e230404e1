// The project's files that match a query, as the hub finds them.

import { useEffect, useState } from "react";
import { request } from "../../hub/client";
import { problemOf, type Problem } from "../problem";

/** The hub walks the project for each search, so a word typed in one go is searched once. */
const SEARCH_DELAY_MS = 60;

interface Found {
  query: string | null;
  paths: string[];
  problem?: Problem;
}

/** The last result stays, marked as stale, until the next is there. */
export function useFiles(folder: string, query: string, isWanted: boolean) {
  const [found, setFound] = useState<Found>({ query: null, paths: [] });

  useEffect(() => {
    if (!isWanted) return;
    const abort = new AbortController();
    const search = async () => {
      const path = `/api/files?${new URLSearchParams({ folder, query }).toString()}`;
      const result = await request<string[]>(path, { signal: abort.signal }).then(
        (paths) => ({ query, paths }),
        (error: unknown) => ({ query, paths: [], problem: problemOf("", error) }),
      );
      if (!abort.signal.aborted) setFound(result);
    };
    const timer = setTimeout(() => void search(), SEARCH_DELAY_MS);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [folder, query, isWanted]);

  return { ...found, isStale: found.query !== query };
}
