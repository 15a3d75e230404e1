// Settings → Hosts: the other machines that terminals can be on.

import { Plus } from "lucide-react";
import { useState } from "react";

import { Badge, type Tone } from "../../design/Badge";
import { Button } from "../../design/Button";
import { counted } from "../../design/counted";
import { keepFocus } from "../../design/keepFocus";
import { call } from "../../hub/client";
import type { HostState, HostView } from "../../hub/generated";
import { useIsOnline, useWorkspace } from "../../hub/store";
import { useAsking } from "../../hub/useAsking";
import { Row } from "../fields/Row";
import { Blank, Card, Section } from "../Section";
import { AddHost } from "./AddHost";
import { RemoveHost } from "./RemoveHost";

const STATES: Record<HostState, { label: string; tone: Tone }> = {
  connected: { label: "Connected", tone: "success" },
  connecting: { label: "Connecting", tone: "neutral" },
  unreachable: { label: "Unreachable", tone: "warning" },
};

export function Hosts() {
  const hosts = useWorkspace((workspace) => workspace.hosts);
  const [isAdding, setAdding] = useState(false);
  return (
    <Section
      title="Other machines"
      description="Reached by your own SSH. Their agents link like any others, and keep running while you are away."
      action={
        <Button icon={Plus} isDisabled={!useIsOnline()} onPress={() => setAdding(true)}>
          Add host
        </Button>
      }
    >
      <Card>
        {hosts.map((host) => (
          <Host key={host.name} host={host} />
        ))}
        {hosts.length === 0 && (
          <Blank>
            No hosts yet. A host needs only <code>tieline</code> and a login that asks no question.
          </Blank>
        )}
      </Card>
      {isAdding && <AddHost onClose={() => setAdding(false)} />}
    </Section>
  );
}

function Host({ host }: { host: HostView }) {
  const { name, target, program, state, problem, version, terminals } = host;
  const isOnline = useIsOnline();
  const [isRemoving, setRemoving] = useState(false);
  const retry = useAsking();
  const facts = [program, version && `Tieline ${version}`, counted(terminals, "open terminal")];
  return (
    <div ref={keepFocus} role="group" aria-label={name} tabIndex={-1}>
      <Row
        label={
          <>
            <bdi>{name}</bdi>
            <span role="status">
              <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>
            </span>
          </>
        }
        description={
          <>
            <code>ssh {target}</code> · {facts.filter(Boolean).join(" · ")}
          </>
        }
        error={problem ? (retry.error ?? `${problem.cause} ${problem.next}`) : undefined}
      >
        {state === "unreachable" && (
          <Button
            ref={keepFocus}
            size="small"
            isDisabled={!isOnline}
            aria-disabled={retry.isPending || undefined}
            // The hub tries each host that is cut off before it lists them.
            onPress={() => !retry.isPending && retry.follow(call({ person: { hosts: {} } }))}
          >
            {retry.isPending ? "Trying…" : "Try again"}
          </Button>
        )}
        <Button size="small" isDisabled={!isOnline} onPress={() => setRemoving(true)}>
          Remove
        </Button>
      </Row>
      {isRemoving && <RemoveHost name={name} onClose={() => setRemoving(false)} />}
    </div>
  );
}
