// Settings → AI: how the page follows the agents, and where their messages stand.

import { NotificationSwitch } from "../control/NotificationSwitch";
import { useScreenfulFirst } from "../design/useScreenfulFirst";
import { useWorkspace } from "../hub/store";
import { MessageCard } from "../messages/MessageCard";
import { SettledLine } from "../messages/SettledLine";
import fields from "./fields/fields.module.css";
import { SettingSwitch } from "./fields/SettingSwitch";
import { Blank, Card, Section } from "./Section";
import styles from "./Settings.module.css";

export function Ai() {
  const open = useScreenfulFirst(useWorkspace((workspace) => workspace.open));
  const settled = useScreenfulFirst(useWorkspace((workspace) => workspace.settled));
  return (
    <>
      <Section title="General">
        <Card>
          <SettingSwitch
            setting="layout.auto"
            label="Auto layout"
            description="Show agents side by side while they talk, then return to your layout."
          />
          <div className={fields.block}>
            <NotificationSwitch />
          </div>
        </Card>
      </Section>
      <Section title="Waiting messages" description="All that is on its way or awaits an answer.">
        {open.length === 0 ? (
          <Card>
            <Blank>No message is waiting.</Blank>
          </Card>
        ) : (
          <div className={styles.stack}>
            {open.map((row) => (
              <MessageCard key={row.message.id} row={row} />
            ))}
          </div>
        )}
      </Section>
      <Section title="Recently settled" description="Activity has the earlier ones.">
        <Card>
          {settled.map((message) => (
            <SettledLine key={message.id} message={message} />
          ))}
          {settled.length === 0 && <Blank>No message has been settled yet.</Blank>}
        </Card>
      </Section>
    </>
  );
}
