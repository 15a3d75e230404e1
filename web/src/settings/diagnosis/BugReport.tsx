// A terminal's bug report, which the person reads before it is saved.

import { useEffect } from "react";
import { Dialog, Heading } from "react-aria-components";
import { saveAs } from "../../activity/save";
import { Button } from "../../design/Button";
import { classes } from "../../design/classes";
import { Overlay } from "../../design/Dialog";
import dialog from "../../design/Dialog.module.css";
import { call } from "../../hub/client";
import type { TerminalId } from "../../hub/generated";
import { useAsking } from "../../hub/useAsking";
import { Refused } from "../fields/Row";
import styles from "./diagnosis.module.css";

interface Props {
  terminal: TerminalId;
  name: string;
  onClose: () => void;
}

export function BugReport({ terminal, name, onClose }: Props) {
  const { answer: report, error, follow } = useAsking<string>();

  useEffect(() => {
    follow(call({ person: { bug_report: { target: terminal } } }));
  }, [follow, terminal]);

  function save(text: string) {
    saveAs("tieline-bug-report.txt", new Blob([text]));
    onClose();
  }

  return (
    <Overlay onClose={onClose}>
      <Dialog className={classes(dialog.form, styles.dialog)}>
        <Heading slot="title" className={dialog.title}>
          Bug report for <bdi>{name}</bdi>
        </Heading>
        <p>
          It holds what the terminal shows. Read it before you share it: Tieline sends it nowhere.
        </p>
        {error === undefined && (
          <textarea
            readOnly
            wrap="off"
            aria-label="Report"
            className={styles.report}
            placeholder="Writing the report…"
            value={report ?? ""}
          />
        )}
        <Refused error={error} />
        <div className={dialog.buttons}>
          <Button onPress={onClose}>Cancel</Button>
          <Button variant="primary" isDisabled={!report} onPress={() => report && save(report)}>
            Save
          </Button>
        </div>
      </Dialog>
    </Overlay>
  );
}
