import type { ReactNode } from "react";
import { Advice } from "../../design/Advice";
import styles from "./fields.module.css";

interface Props {
  label: ReactNode;
  description?: ReactNode;
  error?: string;
  children?: ReactNode;
}

/** What a setting is, beside its control. */
export function Row({ label, description, error, children }: Props) {
  return (
    <div className={styles.row}>
      <div className={styles.words}>
        <div className={styles.label}>{label}</div>
        {description && <p className={styles.description}>{description}</p>}
      </div>
      {children}
      <Refused error={error} />
    </div>
  );
}

export function Refused({ id, error }: { id?: string; error: string | undefined }) {
  if (error === undefined) return null;
  return (
    <p id={id} role="alert" className={styles.error}>
      <Advice>{error}</Advice>
    </p>
  );
}
