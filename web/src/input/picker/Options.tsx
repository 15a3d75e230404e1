// The picker's rows.

import { File } from "lucide-react";
import type { ReactNode } from "react";
import { AgentIcon } from "../../design/AgentIcon";
import { Name } from "../../design/Name";
import { StateDot, stateLabel } from "../../design/StateDot";
import type { TerminalView } from "../../hub/generated";
import type { Offer } from "../offers";
import styles from "./Picker.module.css";

interface OptionProps {
  id: string;
  isActive: boolean;
  onPoint: () => void;
  onChoose: () => void;
}

export function TerminalOption({
  terminal,
  isSelf,
  ...option
}: OptionProps & { terminal: TerminalView; isSelf: boolean }) {
  return (
    <Option {...option}>
      <AgentIcon agent={terminal.agent} />
      <Name className={styles.name}>{terminal.name}</Name>
      <span className={styles.detail}>{isSelf && "this terminal"}</span>
      <span aria-hidden>{stateLabel(terminal)}</span>
      <StateDot terminal={terminal} />
    </Option>
  );
}

export function OfferOption({ offer, ...option }: OptionProps & { offer: Offer }) {
  return (
    <Option {...option}>
      <AgentIcon agent={offer.kind} />
      <bdi className={styles.name}>{offer.agent}</bdi>
      <bdi className={styles.detail}>{offer.detail}</bdi>
      {offer.open && (
        <span className={styles.aside}>
          <bdi>{offer.open.name}</bdi> is already open
        </span>
      )}
    </Option>
  );
}

export function FileOption({ path, ...option }: OptionProps & { path: string }) {
  const nameStart = path.lastIndexOf("/") + 1;
  return (
    <Option {...option} label={path}>
      <File size={14} aria-hidden />
      <bdi className={styles.name}>{path.slice(nameStart)}</bdi>
      <bdi className={styles.detail}>{path.slice(0, nameStart)}</bdi>
    </Option>
  );
}

function Option({
  id,
  isActive,
  label,
  onPoint,
  onChoose,
  children,
}: OptionProps & { label?: string; children: ReactNode }) {
  return (
    <div
      id={id}
      role="option"
      aria-label={label}
      aria-selected={isActive}
      className={styles.option}
      onMouseMove={onPoint}
      onClick={onChoose}
    >
      {children}
    </div>
  );
}
