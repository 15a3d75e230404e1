// What went wrong, in the hub's words.

import { RefusalError } from "../hub/client";

export interface Problem {
  outcome: string;
  cause: string;
  next: string;
}

export function problemOf(outcome: string, error: unknown): Problem {
  if (error instanceof RefusalError)
    return { outcome, cause: error.refusal.cause, next: error.refusal.next };
  return { outcome, cause: String(error), next: "Try again." };
}
