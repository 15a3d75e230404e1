// The teams, as the nodes that React Flow draws.

import type { Node, Rect } from "@xyflow/react";
import type { ProjectView, TerminalId, Workspace } from "../hub/generated";
import { addressOf } from "../hub/terminals";
import { boundsOf } from "./geometry";
import { CARD_HEIGHT, frameOf, layOut, type Box } from "./layout";
import type { Member, Team } from "./team";

export type CardNode = Node<{ member: Member }, "card">;
export type FrameNode = Node<{ project: ProjectView }, "frame">;
/** Of the cards, as the browser has measured them. */
export type Heights = Partial<Record<TerminalId, number>>;

/** React Flow would hide a card until it is measured, and the browser then style all of it twice. */
const ALWAYS_VISIBLE = { visibility: "visible" } as const;

export function boxesOf(
  teams: Team[],
  heights: Heights,
  positions: Workspace["positions"],
  dragged?: TerminalId,
): Map<TerminalId, Box> {
  const tiles = teams.map(({ members }) =>
    members.map(({ terminal: { id } }) => {
      const corner = positions[id];
      const placed = corner && { x: corner[0], y: corner[1] };
      return { id, height: heights[id] ?? CARD_HEIGHT, placed };
    }),
  );
  return new Map(layOut(tiles, dragged).map((box) => [box.id, box]));
}

export function nodesOf(teams: Team[], boxes: Map<TerminalId, Box>, heights: Heights) {
  const frames: Rect[] = [];
  const nodes = teams.flatMap(({ project, members }) => {
    const frame = frameOf(members.flatMap(({ terminal }) => boxes.get(terminal.id) ?? []));
    frames.push(frame);
    const cards = members.flatMap((member) => {
      const box = boxes.get(member.terminal.id);
      return box ? cardNode(member, box, box.id in heights) : [];
    });
    return [frameNode(project, frame), ...cards];
  });
  return { nodes, bounds: boundsOf(frames) };
}

function cardNode(member: Member, { id, x, y, width, height }: Box, isMeasured: boolean): CardNode {
  return {
    id,
    type: "card",
    position: { x, y },
    width,
    measured: isMeasured ? { width, height } : undefined,
    data: { member },
    style: ALWAYS_VISIBLE,
    ariaLabel: addressOf(member.terminal),
    domAttributes: { "aria-roledescription": "card" },
  };
}

function frameNode(project: ProjectView, { x, y, width, height }: Rect): FrameNode {
  return {
    id: project.folder,
    type: "frame",
    position: { x, y },
    width,
    height,
    measured: { width, height },
    data: { project },
    draggable: false,
    focusable: false,
    style: { pointerEvents: "none" },
    domAttributes: { "aria-roledescription": undefined, "aria-describedby": undefined },
  };
}
