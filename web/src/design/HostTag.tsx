// Says which host something is on. What is on this computer has no mark.

import { Server, ServerOff } from "lucide-react";

import { withoutHost } from "../hub/hosts";
import { useWorkspace } from "../hub/store";
import styles from "./HostTag.module.css";
import { Name } from "./Name";

export function HostTag({ host }: { host: string | null }) {
  const isCutOff = useWorkspace(({ hosts }) =>
    hosts.some(({ name, state }) => name === host && state === "unreachable"),
  );
  if (host === null) return null;
  const Icon = isCutOff ? ServerOff : Server;
  return (
    <span
      className={styles.tag}
      data-cut-off={isCutOff}
      title={isCutOff ? `${host} is unreachable` : `On ${host}`}
    >
      <Icon role="img" aria-label={isCutOff ? "on unreachable" : "on"} /> <bdi>{host}</bdi>
    </span>
  );
}

/** The tag takes the place of the `HOST:` in its name. */
export function ProjectName({ name, host }: { name: string; host: string | null }) {
  return (
    <span className={styles.project}>
      <Name>{withoutHost(name, host)}</Name>
      <HostTag host={host} />
    </span>
  );
}
