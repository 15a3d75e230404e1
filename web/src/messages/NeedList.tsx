// All of Needs you.

import { CircleCheck } from "lucide-react";
import { useScreenfulFirst } from "../design/useScreenfulFirst";
import { useWorkspace } from "../hub/store";
import styles from "./messages.module.css";
import { NeedRow } from "./NeedRow";

export function NeedList() {
  const needs = useScreenfulFirst(useWorkspace((workspace) => workspace.needs));
  return (
    <div className={styles.list} role="group" aria-label="Needs you" tabIndex={-1}>
      {needs.map((need) => (
        <NeedRow key={need.id} need={need} />
      ))}
      {needs.length === 0 && (
        <p className={styles.none}>
          <CircleCheck size={15} />
          Nothing needs you.
        </p>
      )}
    </div>
  );
}
