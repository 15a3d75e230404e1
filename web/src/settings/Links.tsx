// Links & approvals: what agents may link by themselves, what waits for the person, and every link.

import { useState } from "react";
import { Badge } from "../design/Badge";
import { Button } from "../design/Button";
import { useScreenfulFirst } from "../design/useScreenfulFirst";
import type { LinkRow } from "../hub/generated";
import { useWorkspace } from "../hub/store";
import { MODE_LABELS } from "../links/labels";
import { LinkEditor } from "../links/LinkEditor";
import { NeedList } from "../messages/NeedList";
import { Route } from "../messages/Route";
import { Row } from "./fields/Row";
import { SettingNumber } from "./fields/SettingNumber";
import { SettingSwitch } from "./fields/SettingSwitch";
import { Blank, Card, Part, Section } from "./Section";
import styles from "./Settings.module.css";

export function Links({ title }: { title: string }) {
  const rows = useScreenfulFirst(useWorkspace((workspace) => workspace.links));
  return (
    <Section title={title} description="A link lets one terminal reach another, in one direction.">
      <Card>
        <SettingSwitch
          setting="links.auto_approve"
          label="Auto-approve agent link requests"
          description="A request to send, ask or share becomes a link at once. Read access always waits for you."
        />
        <SettingNumber
          setting="loop_guard.messages"
          label="Loop guard messages"
          description="After this many between two terminals with no input from you, the rest wait for you."
        />
        <SettingNumber
          setting="loop_guard.minutes"
          label="Loop guard minutes"
          description="The time within which those messages are counted."
        />
      </Card>
      <Part title="Pending for you">
        <NeedList />
      </Part>
      <Part title="Links">
        <Card>
          {rows.map((row) => (
            <LinkLine key={row.link.id} row={row} />
          ))}
          {rows.length === 0 && (
            <Blank>
              No links yet. Mention an agent in Agent Input, or draw one on the Team Map.
            </Blank>
          )}
        </Card>
      </Part>
    </Section>
  );
}

function LinkLine({ row }: { row: LinkRow }) {
  const { from, to, mode, state, permissions, reason } = row.link;
  const [isEditing, setEditing] = useState(false);
  return (
    <div role="group" aria-label={`${from} to ${to}`}>
      <Row
        label={<Route from={from} to={to} />}
        description={!isEditing && (reason?.text ?? permissions.join(", "))}
      >
        {state === "requested" && <Badge tone="warning">Requested</Badge>}
        {state === "quarantined" && <Badge tone="danger">Quarantined</Badge>}
        <Badge tone={mode === "confirm" ? "accent" : "neutral"}>{MODE_LABELS[mode]}</Badge>
        <Button
          variant="ghost"
          size="small"
          aria-expanded={isEditing}
          onPress={() => setEditing(!isEditing)}
        >
          Edit
        </Button>
      </Row>
      {isEditing && (
        <div className={styles.editor}>
          <LinkEditor row={row} />
        </div>
      )}
    </div>
  );
}
