// Settings → Retention: how much of the past is kept.

import { SettingNumber } from "./fields/SettingNumber";
import { Card, Section } from "./Section";

export function Retention() {
  return (
    <>
      <Section title="Terminals">
        <Card>
          <SettingNumber
            setting="retention.history_lines"
            label="Lines of history"
            description="For each terminal that is opened from now on. They are held in memory."
          />
        </Card>
      </Section>
      <Section
        title="Days to keep"
        description="What is older is deleted for good. 0 keeps it for ever."
      >
        <Card>
          <SettingNumber
            setting="retention.message_days"
            label="Messages"
            description="Settled conversations, with their timelines and artifacts."
          />
          <SettingNumber
            setting="retention.file_days"
            label="Files"
            description="Artifacts and uploads."
          />
          <SettingNumber
            setting="retention.log_days"
            label="Log"
            description="Entries in Activity that are about no message."
          />
        </Card>
      </Section>
    </>
  );
}
