/** A pane that was drawn from a keeper's snapshot is the same as one that saw all the output. */

import { execFileSync } from "node:child_process";
import path from "node:path";

import { type IBuffer, type IBufferCell, Terminal } from "@xterm/headless";
import fc from "fast-check";
import { expect, test, vi } from "vitest";

import { measureClusters } from "../../src/terminal/widths";
import { binaries } from "../support/remote";
import { COLUMNS, drawing, ENTER_ALTERNATE, LEAVE_ALTERNATE, lines, ROWS } from "./output";

// The graphemes addon misreads its tables from a Node.js buffer that shares its memory with others.
vi.hoisted(() => (Buffer.poolSize = 0));

/** The same variables as for the keeper's own property tests. */
const RUN = {
  numRuns: Number(process.env.PROPTEST_CASES ?? 100),
  seed: Number(process.env.PROPTEST_RNG_SEED ?? 1),
};

function snapshotOf(output: string): string {
  const host = path.join(binaries, "examples/terminal-test-host");
  return execFileSync(host, ["snapshot", `${COLUMNS}`, `${ROWS}`], { input: output }).toString();
}

class Pane {
  readonly xterm = new Terminal({ cols: COLUMNS, rows: ROWS, allowProposedApi: true });
  title = "";

  constructor() {
    measureClusters(this.xterm);
    this.xterm.onTitleChange((title) => (this.title = title));
  }

  write(output: string): Promise<void> {
    return new Promise((resolve) => this.xterm.write(output, resolve));
  }

  state() {
    const { active, normal } = this.xterm.buffer;
    return {
      screen: active.type,
      rows: [...new Set([normal, active])].flatMap(rowsOf),
      cursor: [active.cursorY, active.cursorX],
      modes: this.xterm.modes,
      title: this.title,
    };
  }

  wraps(): boolean[] {
    return linesOf(this.xterm.buffer.normal).map((line) => line.isWrapped);
  }
}

function linesOf(buffer: IBuffer) {
  return Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row) ?? []).flat();
}

function rowsOf(buffer: IBuffer): string[] {
  return linesOf(buffer).map((line) =>
    Array.from({ length: COLUMNS }, (_, column) => line.getCell(column) ?? [])
      .flat()
      .map(describe)
      .join("|"),
  );
}

function describe(cell: IBufferCell): string {
  if (cell.getWidth() === 0) return "";
  if (cell.isAttributeDefault()) return cell.getChars() || " ";
  const flags = [
    cell.isBold(),
    cell.isDim(),
    cell.isItalic(),
    cell.isUnderline(),
    cell.isInverse(),
    cell.isInvisible(),
    cell.isStrikethrough(),
  ].map((flag) => (flag ? 1 : 0));
  return `${cell.getChars() || " "}(${cell.getFgColor()} ${cell.getBgColor()} ${flags.join("")})`;
}

/** Compares a pane that saw `output` with one that saw its snapshot, and again after each of `later`. */
async function compare(output: string, ...later: string[]): Promise<[Pane, Pane]> {
  const [live, reloaded] = [new Pane(), new Pane()];
  await Promise.all([live.write(output), reloaded.write(snapshotOf(output))]);
  for (const more of ["", ...later]) {
    await Promise.all([live.write(more), reloaded.write(more)]);
    expect(reloaded.state()).toEqual(live.state());
  }
  return [live, reloaded];
}

test("printed lines come back in colour, and wrap where they did", () =>
  fc.assert(
    fc.asyncProperty(lines, lines, async (output, next) => {
      const [live, reloaded] = await compare(output, next);
      expect(reloaded.wraps()).toEqual(live.wraps());
    }),
    RUN,
  ));

test("a drawn screen comes back, and later output has the same effect on it", () =>
  fc.assert(
    fc.asyncProperty(drawing, drawing, async (output, next) => {
      await compare(output, next);
    }),
    RUN,
  ));

test("the alternate screen comes back, with the main one behind it", () =>
  fc.assert(
    fc.asyncProperty(lines, drawing, drawing, async (main, alternate, next) => {
      await compare(main + ENTER_ALTERNATE + alternate, next, LEAVE_ALTERNATE, "x");
    }),
    RUN,
  ));
