import { classes } from "./classes";
import styles from "./Name.module.css";

/** Shorter names are not split, since they are seldom cut. */
const LONG = 14;
const TAIL = 7;

/** Where room is short, a name gives way in its middle: names that begin alike differ at their ends. */
export function Name({ children: name, className }: { children: string; className?: string }) {
  const letters = Array.from(new Intl.Segmenter().segment(name), ({ segment }) => segment);
  const tail = letters.length < LONG ? [] : letters.splice(-TAIL);
  return (
    <bdi className={classes(styles.name, className)} title={name}>
      <span>{letters.join("")}</span>
      {tail.length > 0 && <span>{tail.join("")}</span>}
    </bdi>
  );
}
