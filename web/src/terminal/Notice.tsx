/** Says in a corner why the screen is not live, or not of the pane's size. */

import { Maximize2, WifiOff } from "lucide-react";

import { Button } from "../design/Button";
import type { Status } from "./session";
import styles from "./TerminalView.module.css";

interface Props {
  status: Status;
  exitStatus: number | null;
  onFit: () => void;
}

export function Notice({ status, exitStatus, onFit }: Props) {
  if (exitStatus !== null) {
    return (
      <div className={styles.notice} role="status">
        Exited with status {exitStatus}
      </div>
    );
  }
  if (status.link === "lost") {
    return (
      <div className={styles.notice} role="status">
        <WifiOff size={13} />
        Reconnecting…
      </div>
    );
  }
  if (status.foreignSize === undefined) return null;
  return (
    <div className={styles.notice} data-quiet>
      {status.foreignSize} in another window
      <Button variant="ghost" size="small" icon={Maximize2} onPress={onFit}>
        Fit here
      </Button>
    </div>
  );
}
