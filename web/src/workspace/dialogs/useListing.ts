import { useEffect, useState } from "react";
import { RefusalError, request } from "../../hub/client";
import type { FolderListing } from "../../hub/generated";

export function listFolder(path: string): Promise<FolderListing> {
  return request(`/api/folders?${new URLSearchParams({ path })}`);
}

/** Empty while the answer for this very path is on its way. */
export function useListing(path: string): { listing?: FolderListing; problem?: string } {
  const [answer, setAnswer] = useState<{
    path: string;
    listing?: FolderListing;
    problem?: string;
  }>();
  useEffect(() => {
    let isWanted = true;
    void listFolder(path)
      .then(
        (listing) => ({ listing }),
        (error: unknown) => ({
          problem: error instanceof RefusalError ? error.refusal.cause : String(error),
        }),
      )
      .then((result) => {
        if (isWanted) setAnswer({ path, ...result });
      });
    return () => {
      isWanted = false;
    };
  }, [path]);
  return answer?.path === path ? answer : {};
}
