// The paired devices, and revoking one.

import { useState } from "react";
import { Age } from "../../design/Age";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { FormDialog } from "../../design/Dialog";
import { call } from "../../hub/client";
import type { DeviceView } from "../../hub/generated";
import { useIsOnline, useWorkspace } from "../../hub/store";
import { Row } from "../fields/Row";
import { Blank, Card, Section } from "../Section";
import { ROLES } from "./roles";

export function Devices() {
  const devices = useWorkspace((workspace) => workspace.phone.devices);
  return (
    <Section title="Devices">
      <Card>
        {devices.map((device) => (
          <Device key={device.id} device={device} />
        ))}
        {devices.length === 0 && <Blank>No device is paired.</Blank>}
      </Card>
    </Section>
  );
}

function Device({ device }: { device: DeviceView }) {
  const { id, name, role, paired_at, is_notified, push_problem } = device;
  const [isRevoking, setRevoking] = useState(false);
  return (
    <div role="group" aria-label={name}>
      <Row
        error={push_problem ?? undefined}
        label={
          <>
            <bdi>{name}</bdi>
            <Badge tone={role === "control" ? "accent" : "neutral"}>{ROLES[role].label}</Badge>
          </>
        }
        description={
          <>
            Paired <Age since={paired_at} /> ago. Notifications are {is_notified ? "on" : "off"}.
          </>
        }
      >
        <Button size="small" isDisabled={!useIsOnline()} onPress={() => setRevoking(true)}>
          Revoke
        </Button>
      </Row>
      {isRevoking && (
        <FormDialog
          title="Revoke this device?"
          submitLabel="Revoke"
          isDestructive
          onSubmit={() => call({ person: { revoke: { device: id } } })}
          onClose={() => setRevoking(false)}
        >
          <p>
            <bdi>{name}</bdi> is cut off at once, and must pair again to come back.
          </p>
        </FormDialog>
      )}
    </div>
  );
}
