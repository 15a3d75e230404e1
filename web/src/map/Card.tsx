// An agent on the map, with the first thing on it that needs the person.

import { Handle, Position, type NodeProps } from "@xyflow/react";
import { Link2 } from "lucide-react";
import { memo } from "react";
import { isSameCard } from "../control/board";
import { AgentIcon } from "../design/AgentIcon";
import { Button } from "../design/Button";
import { classes } from "../design/classes";
import { Name } from "../design/Name";
import { StateDot, stateLabel } from "../design/StateDot";
import { inspect, pointAt, useAttention } from "./attention";
import styles from "./Card.module.css";
import type { CardNode } from "./graph";
import { Rows } from "./Rows";
import type { Member } from "./team";

export function Card({ data, isConnectable }: NodeProps<CardNode>) {
  return <Face member={data.member} isConnectable={isConnectable} />;
}

interface Props {
  member: Member;
  isConnectable: boolean;
}

const Face = memo(function Face({ member, isConnectable }: Props) {
  const { terminal, needs, rows } = member;
  const urgent = needs.length + rows.filter(({ need }) => need !== null).length;
  const isInspected = useAttention(({ inspected }) => inspected === terminal.id);

  return (
    <div
      className={styles.card}
      data-state={terminal.state}
      data-urgent={urgent > 0}
      data-inspected={isInspected}
      onPointerEnter={() => pointAt(terminal.id)}
      onPointerLeave={() => pointAt(null)}
    >
      <div className={styles.head} onClick={() => inspect(terminal.id)}>
        <AgentIcon agent={terminal.agent} />
        <h3>
          <Name>{terminal.name}</Name>
        </h3>
        <StateDot terminal={terminal} />
        <p>{summaryOf(member)}</p>
      </div>
      {urgent > 0 && (
        <div className={classes(styles.needs, "nodrag", "nopan", "nowheel")}>
          <Rows member={member} limit={1} />
          {urgent > 1 && (
            <Button size="small" variant="ghost" onPress={() => inspect(terminal.id)}>
              {urgent - 1} more for you
            </Button>
          )}
        </div>
      )}
      <Handle
        className={styles.target}
        type="target"
        position={Position.Left}
        isConnectable={isConnectable}
        isConnectableStart={false}
      />
      <Handle
        className={styles.source}
        type="source"
        position={Position.Right}
        isConnectable={isConnectable}
        title="Drag onto another card to link"
      >
        <Link2 size={14} />
      </Handle>
    </div>
  );
}, isSameFace);

function isSameFace(one: Props, other: Props): boolean {
  return one.isConnectable === other.isConnectable && isSameCard(one.member, other.member);
}

function summaryOf({ terminal, rows, owes, awaits }: Member): string {
  const queued = rows.filter(({ message, need }) => message.state === "queued" && !need).length;
  return [
    stateLabel(terminal),
    queued > 0 && `${queued} queued`,
    owes.length > 0 && `owes ${owes.length}`,
    awaits.length > 0 && `awaits ${awaits.length}`,
  ]
    .filter(Boolean)
    .join(" · ");
}
