import styles from "./Kbd.module.css";

/** Keys joined by `+`, such as `Shift+Enter`. */
export function Kbd({ children }: { children: string }) {
  return (
    <kbd className={styles.keys}>
      {children.split("+").map((key) => (
        <kbd key={key}>{key}</kbd>
      ))}
    </kbd>
  );
}
