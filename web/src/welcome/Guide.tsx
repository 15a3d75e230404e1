// The first-run guide: a whole screen while there is no terminal to show, then a strip above the panes.

import { Check, X } from "lucide-react";
import { Button } from "../design/Button";
import { IconButton } from "../design/IconButton";
import { Prose } from "../design/Prose";
import type { Scene } from "../workspace/scene";
import { useView } from "../workspace/view";
import styles from "./Guide.module.css";
import { StepAction } from "./StepAction";
import { dismissGuide, STEPS, type Step } from "./steps";

const TEXTS: Record<Step, { title: string; hint: string }> = {
  project: { title: "Add a project", hint: "Any folder in which you would start an agent." },
  first_agent: {
    title: "Start an agent",
    hint: "It runs in a real terminal, with your own settings.",
  },
  second_agent: { title: "Start a second agent", hint: "Of any kind, in this project or another." },
  mention: {
    title: "Link them with a mention",
    hint: "In Agent Input, type `@`, pick the other agent and ask.",
  },
};

export function Welcome({ step, scene }: { step: Step; scene: Scene | undefined }) {
  const current = STEPS.indexOf(step);
  return (
    <section className={styles.welcome} aria-label="Guide">
      <div>
        <h2>Let your agents talk to each other</h2>
        <p className={styles.lead}>
          Mention one agent from another's terminal. Your question goes into its live session, and
          the answer comes back to where you asked.
        </p>
        <ol className={styles.steps}>
          {STEPS.map((it, index) => (
            <li key={it} aria-current={it === step ? "step" : undefined}>
              <span className={styles.number} data-done={index < current}>
                {index < current ? (
                  <Check size={12} strokeWidth={3} role="img" aria-label="Done" />
                ) : (
                  index + 1
                )}
              </span>
              <div>
                <h3>{TEXTS[it].title}</h3>
                <p>
                  <Prose>{TEXTS[it].hint}</Prose>
                </p>
                {it === step && (
                  <div className={styles.actions}>
                    <StepAction step={step} scene={scene} />
                  </div>
                )}
              </div>
            </li>
          ))}
        </ol>
        <Button variant="ghost" size="small" onPress={dismissGuide}>
          Dismiss guide
        </Button>
      </div>
    </section>
  );
}

export function GuideStrip({ step, scene }: { step: Step; scene: Scene }) {
  function dismiss() {
    dismissGuide();
    useView.setState({ focusRequest: "pane" });
  }

  return (
    <section className={styles.strip} aria-label="Guide">
      <span className={styles.progress}>
        Step {STEPS.indexOf(step) + 1} of {STEPS.length}
      </span>
      <p>
        <strong>{TEXTS[step].title}.</strong> <Prose>{TEXTS[step].hint}</Prose>
      </p>
      <div className={styles.actions}>
        <StepAction step={step} scene={scene} size="small" />
      </div>
      <IconButton label="Dismiss guide" icon={X} onPress={dismiss} />
    </section>
  );
}
