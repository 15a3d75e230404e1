// Choosing a role and getting a code for one device.

import { QrCode } from "lucide-react";
import { useState } from "react";
import { Button } from "../../design/Button";
import { Select } from "../../design/Select";
import { call } from "../../hub/client";
import type { DeviceRole } from "../../hub/generated";
import { useHub, useIsOnline, useWorkspace } from "../../hub/store";
import { useAsking } from "../../hub/useAsking";
import { Row } from "../fields/Row";
import { Card } from "../Section";
import { Invitation, type Invited } from "./Invitation";
import { ROLES } from "./roles";

const OPTIONS = (["control", "view"] as const).map((id) => ({ id, label: ROLES[id].label }));

export function Pair() {
  const isOnline = useIsOnline();
  const [role, setRole] = useState<DeviceRole>("control");
  const { answer: invited, error, isPending, follow } = useAsking<Invited>();
  const isCodeGood = useWorkspace(
    ({ phone }) => phone.code_expires_at === invited?.pairing.expires_at,
  );

  async function invite(role: DeviceRole): Promise<Invited> {
    const earlier = useHub.getState().workspace.phone.devices;
    return { pairing: await call({ person: { pair: { role } } }), earlier };
  }

  /** A code that is on show must pair with the role that is. */
  function choose(chosen: DeviceRole) {
    setRole(chosen);
    if (isCodeGood) follow(invite(chosen));
  }

  return (
    <Card>
      <Row label="Pair a device" description={ROLES[role].description} error={error}>
        <Select
          label="Role"
          isLabelHidden
          options={OPTIONS}
          isDisabled={isPending}
          value={role}
          onChange={choose}
        />
        <Button
          variant="primary"
          icon={QrCode}
          isDisabled={!isOnline}
          onPress={() => follow(invite(role))}
        >
          Pair
        </Button>
      </Row>
      {invited && <Invitation key={invited.pairing.code} {...invited} />}
    </Card>
  );
}
