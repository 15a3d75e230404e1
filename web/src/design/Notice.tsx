import type { ReactNode } from "react";
import styles from "./Notice.module.css";

/** Fills a place that has nothing else to show. */
export function Notice({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className={styles.notice}>
      <h2>{title}</h2>
      {children}
    </div>
  );
}
