// The copies of the skill that teaches agents to use their links.

import { useCallback, useEffect } from "react";
import { Badge } from "../design/Badge";
import { Button } from "../design/Button";
import { call } from "../hub/client";
import type { SkillAction, SkillCopy, SkillState } from "../hub/generated";
import { useIsOnline, useWorkspace } from "../hub/store";
import { useAsking } from "../hub/useAsking";
import { useFixCount } from "./diagnosis/fixes";
import { Refused, Row } from "./fields/Row";
import { Blank, Card, Section } from "./Section";

const LOOKS = {
  missing: { label: "Not installed", tone: "neutral" },
  current: { label: "Installed", tone: "success" },
  outdated: { label: "Outdated", tone: "warning" },
  unusable: { label: "Unusable", tone: "danger" },
  yours: { label: "Yours, left as it is", tone: "accent" },
} as const;

export function Skill({ title }: { title: string }) {
  const isOnline = useIsOnline();
  const fixCount = useFixCount();
  const known = useWorkspace((workspace) => workspace.agents);
  const nameOf = (kind: string) => known.find((agent) => agent.kind === kind)?.name ?? kind;
  const { answer: copies, error, follow } = useAsking<SkillCopy[]>();
  const ask = useCallback(
    (action: SkillAction) => follow(call({ person: { skill: { action } } })),
    [follow],
  );
  const isAny = (...states: SkillState[]) =>
    isOnline && copies?.some(({ state }) => states.includes(state));

  useEffect(() => {
    if (isOnline) ask("status");
  }, [ask, isOnline, fixCount]);

  return (
    <Section
      title={title}
      description="The skill teaches your agents to ask, read and delegate on their own. They can answer without it."
      action={
        <div>
          <Button isDisabled={!isAny("current", "outdated")} onPress={() => ask("uninstall")}>
            Uninstall
          </Button>
          <Button
            variant="primary"
            isDisabled={!isAny("missing", "outdated")}
            onPress={() => ask("install")}
          >
            {isAny("outdated") ? "Update" : "Install"}
          </Button>
        </div>
      }
    >
      <Refused error={error} />
      <Card>
        {copies?.map(({ path, agents, state, problem }) => (
          <Row
            key={path}
            error={problem ?? undefined}
            label={agents.map(nameOf).join(", ")}
            description={<code>{path}</code>}
          >
            <Badge tone={LOOKS[state].tone}>{LOOKS[state].label}</Badge>
          </Row>
        ))}
        {!copies && <Blank>{isOnline && !error ? "Looking…" : "Its copies are not known."}</Blank>}
      </Card>
    </Section>
  );
}
