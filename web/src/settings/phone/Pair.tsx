// Choosing a role and getting a code for one device.

import { QrCode } from "lucide-react";
import { useState } from "react";
import { Button } from "../../design/Button";
import { Select } from "../../design/Select";
import { call } from "../../hub/client";
import type { DeviceRole } from "../../hub/generated";
import { useHub, useIsOnline } from "../../hub/store";
import { useAsking } from "../../hub/useAsking";
import { Row } from "../fields/Row";
import { Card } from "../Section";
import { Invitation, type Invited } from "./Invitation";
import { ROLES } from "./roles";

const OPTIONS = (["control", "view"] as const).map((id) => ({ id, label: ROLES[id].label }));

export function Pair() {
  const isOnline = useIsOnline();
  const [role, setRole] = useState<DeviceRole>("control");
  const { answer: invited, error, follow } = useAsking<Invited>();

  async function invite(): Promise<Invited> {
    const earlier = useHub.getState().workspace.phone.devices;
    return { pairing: await call({ person: { pair: { role } } }), earlier };
  }

  return (
    <Card>
      <Row label="Pair a device" description={ROLES[role].description} error={error}>
        <Select label="Role" isLabelHidden options={OPTIONS} value={role} onChange={setRole} />
        <Button
          variant="primary"
          icon={QrCode}
          isDisabled={!isOnline}
          onPress={() => follow(invite())}
        >
          Pair
        </Button>
      </Row>
      {invited && <Invitation key={invited.pairing.code} {...invited} />}
    </Card>
  );
}
