// A question that is asked only on demand, and the hub's answer to its latest asking.

import { useCallback, useRef, useState } from "react";
import { explain } from "./client";

interface Asking<View> {
  /** Stays while the next is awaited. */
  answer?: View;
  error?: string;
  isPending: boolean;
}

export function useAsking<View>() {
  const [asking, setAsking] = useState<Asking<View>>({ isPending: false });
  const latest = useRef<Promise<View>>(null);

  const follow = useCallback((question: Promise<View>) => {
    latest.current = question;
    const settle = (outcome: Partial<Asking<View>>) => {
      if (latest.current === question)
        setAsking(({ answer }) => ({ answer, isPending: false, ...outcome }));
    };
    setAsking(({ answer }) => ({ answer, isPending: true }));
    question.then(
      (answer) => settle({ answer }),
      (error: unknown) => settle({ error: explain(error) }),
    );
  }, []);

  return { ...asking, follow };
}
