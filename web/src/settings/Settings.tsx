// Settings: its pages, and the way to each of their sections.

import { useEffect, useRef } from "react";
import { Link } from "react-aria-components";
import { Badge } from "../design/Badge";
import { classes } from "../design/classes";
import { useWorkspace } from "../hub/store";
import { openSettings, useView } from "../workspace/view";
import { Ai } from "./Ai";
import { Delegation } from "./delegation/Delegation";
import { DiagnosisAndAutopilot } from "./diagnosis/DiagnosisAndAutopilot";
import { Hosts } from "./hosts/Hosts";
import { Links } from "./Links";
import { Models } from "./Models";
import { Phone } from "./phone/Phone";
import { Retention } from "./Retention";
import styles from "./Settings.module.css";
import { Skill } from "./Skill";

const ORCHESTRATION = "orchestration";

const SECTIONS = [
  { id: "delegation", title: "Delegation", Body: Delegation },
  { id: "models", title: "Models", Body: Models },
  { id: "skill", title: "Skill install", Body: Skill },
  { id: "links", title: "Links & approvals", Body: Links },
  { id: "diagnosis", title: "Diagnosis & Autopilot", Body: DiagnosisAndAutopilot },
];

/** Those that follow AI and its Orchestration. */
const PAGES = [
  { id: "hosts", title: "Hosts", Body: Hosts },
  { id: "phone", title: "Phone", Body: Phone },
  { id: "retention", title: "Retention", Body: Retention },
];

export function Settings() {
  const section = useView((view) => view.section);
  const pending = useWorkspace(({ needs }) => needs.length);
  const { current, title, Body } = pageOf(section);
  const page = useRef<HTMLDivElement>(null);

  function reveal(id: string | null) {
    const heading = page.current?.querySelector<HTMLElement>(`[data-section="${id ?? ""}"] h3`);
    page.current?.scrollTo({ top: 0 });
    heading?.scrollIntoView();
    heading?.focus();
  }

  useEffect(() => reveal(current), [current]);

  const entry = (id: string | null, title: string, depth: number) => (
    <Link
      key={id}
      className={classes(styles.entry)}
      data-depth={depth}
      aria-current={id === current ? "page" : undefined}
      onPress={() => (id === current ? reveal(id) : openSettings(id))}
    >
      {title}
      {id === "links" && pending > 0 && <Badge tone="warning">{pending}</Badge>}
    </Link>
  );

  return (
    <div className={styles.settings}>
      <nav aria-label="Settings sections" className={styles.contents}>
        {entry(null, "AI", 0)}
        {entry(ORCHESTRATION, "Orchestration", 1)}
        {SECTIONS.map(({ id, title }) => entry(id, title, 2))}
        {PAGES.map(({ id, title }) => entry(id, title, 0))}
      </nav>
      <div ref={page} className={styles.page}>
        <div className={styles.column}>
          <h2>{title}</h2>
          <Body />
        </div>
      </div>
    </div>
  );
}

function pageOf(section: string | null) {
  if (section === ORCHESTRATION || SECTIONS.some(({ id }) => id === section))
    return { current: section, title: "Orchestration", Body: Orchestration };
  const page = PAGES.find(({ id }) => id === section);
  return page ? { ...page, current: page.id } : { current: null, title: "AI", Body: Ai };
}

function Orchestration() {
  return SECTIONS.map(({ id, title, Body }) => (
    <div key={id} data-section={id}>
      <Body title={title} />
    </div>
  ));
}
