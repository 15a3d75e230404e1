/** The keyboard protocols that a program has asked for. xterm.js 6.0 follows neither. */

import type { IFunctionIdentifier, Terminal } from "@xterm/xterm";

/** As in the keeper, whose answers to the program must agree with this. */
const STACK_DEPTH = 16;

export interface KeyModes {
  kitty: number;
  modifyOtherKeys: number;
}

export function followKeyModes(xterm: Terminal): () => KeyModes {
  // Each screen has a stack of its own, whose first entry is never popped.
  let stacks = { normal: [0], alternate: [0] };
  let modifyOtherKeys = 0;
  const stack = () => stacks[xterm.buffer.active.type];
  const on = (id: IFunctionIdentifier, follow: (first: number, second: number) => void) =>
    xterm.parser.registerCsiHandler(id, (parameters) => {
      const [first = 0, second = 0] = parameters.filter(
        (parameter) => typeof parameter === "number",
      );
      follow(first, second);
      return true;
    });

  on({ prefix: ">", final: "u" }, (flags) => {
    if (stack().push(flags) > STACK_DEPTH + 1) stack().splice(1, 1);
  });
  on({ prefix: "<", final: "u" }, (count) => {
    stack().length = Math.max(stack().length - Math.max(count, 1), 0);
    if (stack().length === 0) stack().push(0);
  });
  on({ prefix: "=", final: "u" }, (flags, how) => {
    const before = stack().pop() ?? 0;
    stack().push(how === 2 ? before | flags : how === 3 ? before & ~flags : flags);
  });
  on({ prefix: ">", final: "m" }, (resource, level) => {
    if (resource === 4 || resource === 0) modifyOtherKeys = level;
  });
  xterm.parser.registerEscHandler({ final: "c" }, () => {
    stacks = { normal: [0], alternate: [0] };
    modifyOtherKeys = 0;
    return false;
  });
  return () => ({ kitty: stack().at(-1) ?? 0, modifyOtherKeys });
}
