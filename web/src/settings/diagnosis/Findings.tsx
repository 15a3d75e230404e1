// One diagnosis: the troubles with their fixes, then the checks of each terminal and agent.

import { Bug, CircleCheck, CircleX, Info, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Outdated } from "../../activity/Pending";
import { AgentIcon } from "../../design/AgentIcon";
import { Button } from "../../design/Button";
import { Advice } from "../../design/Advice";
import { call } from "../../hub/client";
import type { Checkup, Diagnosis } from "../../hub/generated";
import { useIsOnline } from "../../hub/store";
import { useLiveAnswer } from "../../hub/useLiveAnswer";
import { Actions } from "../../messages/Actions";
import { Row } from "../fields/Row";
import { Blank, Card, Part } from "../Section";
import { BugReport } from "./BugReport";
import styles from "./diagnosis.module.css";

const VERDICTS = {
  ok: { label: "Fine", Icon: CircleCheck },
  note: { label: "Note", Icon: Info },
  warning: { label: "Warning", Icon: TriangleAlert },
  failed: { label: "Failed", Icon: CircleX },
};

const askTroubles = () => call({ person: "troubles" });

interface Props {
  diagnosis: Diagnosis;
  onFixed: () => void;
}

export function Findings({ diagnosis, onFixed }: Props) {
  const { terminals, agents } = diagnosis;
  // They follow the hub: a fix that is left over could restart an agent that is back at work.
  const live = useLiveAnswer(askTroubles, diagnosis);
  const troubles = live.view ?? diagnosis.troubles;
  return (
    <>
      <Part title="Troubles">
        <Outdated error={live.error} />
        <Card>
          {troubles.map(({ title, text, terminal, actions }) => (
            <Row key={title + text} label={title} description={<Advice>{text}</Advice>}>
              <Actions actions={actions} terminal={terminal} onDone={onFixed} />
            </Row>
          ))}
          {troubles.length === 0 && <Blank>Nothing is stuck.</Blank>}
        </Card>
      </Part>
      <Part title="Terminals">
        <Card>
          {terminals.map((checkup) => (
            <Checks key={checkup.terminal} checkup={checkup} onFixed={onFixed} />
          ))}
          {terminals.length === 0 && <Blank>No agent is running.</Blank>}
        </Card>
      </Part>
      <Part title="Agents">
        <Card>
          {agents.map((checkup) => (
            <Checks key={checkup.kind} checkup={checkup} onFixed={onFixed} />
          ))}
        </Card>
      </Part>
    </>
  );
}

function Checks({ checkup, onFixed }: { checkup: Checkup; onFixed: () => void }) {
  const { name, kind, terminal, checks } = checkup;
  const isOnline = useIsOnline();
  const [isReporting, setReporting] = useState(false);
  return (
    <div role="group" aria-label={name} className={styles.checkup}>
      <div className={styles.subject}>
        <p>
          <AgentIcon agent={kind} />
          <bdi>{name}</bdi>
        </p>
        {terminal && (
          <Button
            variant="ghost"
            size="small"
            icon={Bug}
            isDisabled={!isOnline}
            onPress={() => setReporting(true)}
          >
            Bug report
          </Button>
        )}
      </div>
      <ul className={styles.checks}>
        {checks.map(({ name, verdict, text, actions }) => {
          const { label, Icon } = VERDICTS[verdict];
          return (
            <li key={name} data-verdict={verdict}>
              <Icon size={14} role="img" aria-label={label} />
              <span>{name}</span>
              <p>
                <Advice>{text}</Advice>
              </p>
              <Actions actions={actions} terminal={terminal} onDone={onFixed} />
            </li>
          );
        })}
      </ul>
      {terminal && isReporting && (
        <BugReport terminal={terminal} name={name} onClose={() => setReporting(false)} />
      )}
    </div>
  );
}
