import { ArrowRight } from "lucide-react";
import { Name } from "../design/Name";
import styles from "./messages.module.css";

/** Who sends to whom. */
export function Route({ from, to }: { from: string; to: string }) {
  return (
    <span className={styles.route}>
      <Party address={from} />
      <ArrowRight size={12} role="img" aria-label="to" />
      <Party address={to} />
    </span>
  );
}

/** Where room is short, the project gives way before the name does. */
export function Party({ address }: { address: string }) {
  const shown = partyName(address);
  const split = shown.lastIndexOf("/") + 1;
  return (
    <span className={styles.party} title={address}>
      {split > 0 && <bdi className={styles.project}>{shown.slice(0, split - 1)}</bdi>}
      {split > 0 && <span className={styles.slash}>/</span>}
      <Name>{shown.slice(split)}</Name>
    </span>
  );
}

export function partyName(address: string): string {
  return address === "person" ? "You" : address;
}
