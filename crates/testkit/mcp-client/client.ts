// Starts a command as a stdio MCP server, lists its tools, makes some calls and prints all as JSON.
//
//   client.ts '[{"name": "whoami", "arguments": {}}]' COMMAND [ARGUMENT…]

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolRequestParamsSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import type { CallToolRequestParams } from "@modelcontextprotocol/sdk/types.js";

const [callsJson, command, ...args] = process.argv.slice(2);
if (callsJson === undefined || command === undefined) {
  console.error("usage: client.ts CALLS_AS_JSON COMMAND [ARGUMENT…]");
  process.exit(2);
}
const calls = CallToolRequestParamsSchema.array().parse(JSON.parse(callsJson));

// By default the SDK passes on only a few variables, and the server would not know its terminal.
const env = Object.fromEntries(
  Object.entries(process.env).filter((entry): entry is [string, string] => entry[1] !== undefined),
);

const client = new Client({ name: "tieline-tests", version: "1.0.0" });

/** A call that the server refuses is a result too, since tests assert on refusals. */
async function attempt(call: CallToolRequestParams): Promise<unknown> {
  try {
    return await client.callTool(call);
  } catch (error) {
    if (!(error instanceof McpError)) throw error;
    return { error: { code: error.code, message: error.message } };
  }
}

await client.connect(new StdioClientTransport({ command, args, env }));
try {
  const { tools } = await client.listTools();
  const results = [];
  for (const call of calls) results.push(await attempt(call));
  const server = client.getServerVersion();
  console.log(JSON.stringify({ server, instructions: client.getInstructions(), tools, results }));
} finally {
  await client.close();
}
