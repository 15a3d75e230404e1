// The hub words its next steps for the command line. Here each command gives way to the page's own action.

import { classes } from "./classes";
import styles from "./Advice.module.css";
import { Prose } from "./Prose";

export interface Counterpart {
  /** Fits a whole command or option. Its group is the id that it names. */
  command: RegExp;
  label: string;
  /** Advice may quote an agent, so this must lose nothing unasked. */
  run?: (id: string) => void;
}

let counterparts: Counterpart[] = [];

export function setCounterparts(all: Counterpart[]): void {
  counterparts = all;
}

export function Advice({ children, onFollow }: { children: string; onFollow?: () => void }) {
  return children.split(/(`[^`]+`|(?<= )--[a-z-]+)/).map((part, index) => {
    const words = part.replaceAll("`", "");
    const found = index % 2 === 1 && counterparts.find(({ command }) => command.test(words));
    if (!found) return <Prose key={index}>{part}</Prose>;
    const { command, label, run } = found;
    if (!run) return <strong key={index}>{label}</strong>;
    const follow = () => {
      onFollow?.();
      run(command.exec(words)?.[1] ?? "");
    };
    return (
      <button key={index} type="button" className={classes(styles.action)} onClick={follow}>
        {label}
      </button>
    );
  });
}
