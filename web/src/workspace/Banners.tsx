import { TriangleAlert, Unplug } from "lucide-react";
import { Prose } from "../design/Prose";
import { useConnection, useWorkspace } from "../hub/store";
import styles from "./Banners.module.css";

export function Banners() {
  const warnings = useWorkspace((workspace) => workspace.warnings);
  return (
    <>
      {useConnection() === "offline" && (
        <div role="alert" className={styles.banner}>
          <Unplug size={14} />
          <p>
            <strong>Offline.</strong> Reconnecting to the hub. If it has stopped, run{" "}
            <code>tieline</code>.
          </p>
        </div>
      )}
      {warnings.map((warning) => (
        <div key={warning} role="alert" className={styles.banner}>
          <TriangleAlert size={14} />
          <p>
            <Prose>{warning}</Prose>
          </p>
        </div>
      ))}
    </>
  );
}
