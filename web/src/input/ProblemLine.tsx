import { Advice } from "../design/Advice";
import styles from "./AgentInput.module.css";
import type { Problem } from "./problem";

export function ProblemLine({ problem }: { problem: Problem }) {
  return (
    <p role="alert" className={styles.problem}>
      <strong>
        <Advice>{problem.cause}</Advice>
      </strong>{" "}
      <Advice>{problem.next}</Advice> {problem.outcome}
    </p>
  );
}
