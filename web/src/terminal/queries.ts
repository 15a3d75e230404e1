/**
 * The keeper answers the program's queries and takes them out of the output. Those that it does not
 * read as queries, such as ones with 8-bit controls, must not be answered by xterm.js either.
 */

import type { IFunctionIdentifier, Terminal } from "@xterm/xterm";

const QUERIES: IFunctionIdentifier[] = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
];
const COLOUR_CODES = [4, 10, 11, 12];

export function ignoreQueries({ parser }: Terminal): void {
  for (const query of QUERIES) parser.registerCsiHandler(query, () => true);
  for (const code of COLOUR_CODES) parser.registerOscHandler(code, (body) => body.includes("?"));
  parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
}
