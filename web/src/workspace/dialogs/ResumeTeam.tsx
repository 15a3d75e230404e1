// Resume team's progress, and then what became of each terminal.

import { Dialog, Heading } from "react-aria-components";
import { Badge, type Tone } from "../../design/Badge";
import { Button } from "../../design/Button";
import { classes } from "../../design/classes";
import { counted } from "../../design/counted";
import { Overlay } from "../../design/Dialog";
import dialog from "../../design/Dialog.module.css";
import { Advice } from "../../design/Advice";
import { StateDot, stateLabel } from "../../design/StateDot";
import type { ProjectView, Resumed, ReturnOutcome } from "../../hub/generated";
import { useWorkspace } from "../../hub/store";
import { closeDialog } from "../view";
import styles from "./ResumeTeam.module.css";

const OUTCOMES: Record<ReturnOutcome, { label: string; tone: Tone }> = {
  resumed: { label: "Resumed", tone: "success" },
  fresh: { label: "Started fresh", tone: "accent" },
  skipped: { label: "Skipped", tone: "neutral" },
  failed: { label: "Failed", tone: "danger" },
};

export function ResumeTeam({ project, resumed }: { project: ProjectView; resumed?: Resumed }) {
  return (
    <Overlay onClose={closeDialog}>
      <Dialog className={classes(dialog.dialog, dialog.form)}>
        <Heading slot="title" className={dialog.title}>
          Resume team <bdi>{project.name}</bdi>
        </Heading>
        <p role="status">{resumed ? summary(resumed) : "Waiting for the agents to come up…"}</p>
        {resumed ? <Outcomes resumed={resumed} /> : <Progress folder={project.folder} />}
        <div className={dialog.buttons}>
          <Button variant={resumed ? "primary" : "secondary"} autoFocus onPress={closeDialog}>
            {resumed ? "Done" : "Hide"}
          </Button>
        </div>
      </Dialog>
    </Overlay>
  );
}

function Progress({ folder }: { folder: string }) {
  const agents = useWorkspace(({ terminals }) => terminals).filter(
    (terminal) => terminal.project_folder === folder && terminal.agent !== null,
  );
  return (
    <ul className={styles.list}>
      {agents.map((terminal) => (
        <li key={terminal.id}>
          <bdi>{terminal.name}</bdi>
          <span>
            {stateLabel(terminal)} <StateDot terminal={terminal} />
          </span>
        </li>
      ))}
    </ul>
  );
}

function Outcomes({ resumed }: { resumed: Resumed }) {
  return (
    <ul className={styles.list}>
      {resumed.terminals.map(({ id, terminal, outcome, text }) => (
        <li key={id}>
          <bdi>{terminal}</bdi>
          <Badge tone={OUTCOMES[outcome].tone}>{OUTCOMES[outcome].label}</Badge>
          <p>
            <Advice onFollow={closeDialog}>{text}</Advice>
          </p>
        </li>
      ))}
    </ul>
  );
}

function summary({ relinked, notified }: Resumed): string {
  return `${counted(relinked.length, "link")} relinked, ${counted(notified.length, "catch-up notice")} sent.`;
}
