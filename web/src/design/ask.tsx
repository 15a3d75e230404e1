// A question that must be answered before an action goes on, by whichever route that began.

import { createRoot } from "react-dom/client";
import { FormDialog } from "./Dialog";
import { Prose } from "./Prose";

interface Question {
  title: string;
  submitLabel: string;
  isDestructive?: boolean;
}

/** Says whether the person agreed. */
export function ask(question: Question, sentences: string[]): Promise<boolean> {
  // A root of its own, so that the question outlives the row that raised it.
  const root = createRoot(document.createElement("div"));
  return new Promise((resolve) => {
    let hasAgreed = false;
    root.render(
      <FormDialog
        {...question}
        onSubmit={() => Promise.resolve((hasAgreed = true))}
        onClose={() => {
          root.unmount();
          resolve(hasAgreed);
        }}
      >
        {sentences.map((sentence) => (
          <p key={sentence}>
            <Prose>{sentence}</Prose>
          </p>
        ))}
      </FormDialog>,
    );
  });
}
