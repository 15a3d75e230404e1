// Diagnosis & Autopilot: what is wrong now, and what Tieline mends by itself.

import { Stethoscope } from "lucide-react";
import { Button } from "../../design/Button";
import { call } from "../../hub/client";
import type { Diagnosis } from "../../hub/generated";
import { useIsOnline } from "../../hub/store";
import { useAsking } from "../../hub/useAsking";
import { Refused } from "../fields/Row";
import { SettingNumber } from "../fields/SettingNumber";
import { SettingSwitch } from "../fields/SettingSwitch";
import { Blank, Card, Part, Section } from "../Section";
import { Findings } from "./Findings";
import { useFixCount } from "./fixes";

export function DiagnosisAndAutopilot({ title }: { title: string }) {
  const { answer, error, isPending, follow } = useAsking<Diagnosis>();
  const diagnose = () => follow(call({ person: { diagnose: {} } }));

  function afterFix() {
    useFixCount.setState((count) => count + 1);
    diagnose();
  }

  return (
    <Section
      title={title}
      description="Checks each agent and terminal, and finds out why a message is stuck."
      action={
        <Button
          icon={Stethoscope}
          isDisabled={!useIsOnline()}
          aria-disabled={isPending || undefined}
          onPress={() => !isPending && diagnose()}
        >
          {isPending ? "Checking…" : answer ? "Run again" : "Run diagnosis"}
        </Button>
      }
    >
      <Refused error={error} />
      {answer ? (
        <Findings diagnosis={answer} onFixed={afterFix} />
      ) : (
        <Card>
          <Blank>
            {isPending
              ? "Asking each agent for its version…"
              : "It takes a few seconds, and changes nothing."}
          </Blank>
        </Card>
      )}
      <Part
        title="Autopilot"
        description="Each act shows in Activity. It never sends a message again, answers a dialog or grants read access."
      >
        <Card>
          <SettingSwitch
            setting="autopilot.send_printed"
            label="Send a printed answer"
            description="When an agent ends a request's turn without replying, its final message is the reply."
          />
          <SettingSwitch
            setting="autopilot.nudge"
            label="Nudge an agent that has not answered"
            description="Once, when it has gone idle with a request still open."
          />
          <SettingSwitch
            setting="autopilot.tell_asker"
            label="Tell the asker when no answer can come"
            description="So that it does not wait for ever."
          />
          <SettingNumber
            setting="autopilot.idle_seconds"
            label="Idle seconds"
            description="How long an agent is idle, or gone, before it is nudged or its askers are told."
          />
          <SettingSwitch
            setting="autopilot.relink"
            label="Relink a terminal that comes back"
            description="Only when its agent goes on with the same conversation."
          />
        </Card>
      </Part>
    </Section>
  );
}
