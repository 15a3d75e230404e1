import { expect, test } from "vitest";
import type { TerminalView } from "../hub/generated";
import { ann, at, bob, cat, terminal } from "./fixtures";
import { routeOf, textOf } from "./message";
import { chipsIn, token } from "./source";

const terminals = [ann, bob, cat];
const file = (path: string) => token({ kind: "file", folder: ann.project_folder, path });
const helper = token({ kind: "helper", agent: "review", worktree: true });

test.each([
  [`${helper} ${file("src/a.ts")} is slow`, "src/a.ts is slow"],
  [`${at(ann)} ${at(bob)} Which port?`, "Which port?"],
  [`${at(bob)} , ${at(cat)} : Which port?`, "Which port?"],
  [`${at(bob)} \n  indented\n`, "  indented"],
  [`${at(bob)} :wq quits`, ":wq quits"],
  [`${at(ann)} Ask ${at(bob)} and tell ${at(ann)}`, "Ask api/bob and tell shop/ann"],
  [`${at(bob)}'s tests fail`, "api/bob's tests fail"],
  [`${at(ann)}${at(bob)} `, ""],
  ["@bob stays", "@bob stays"],
  [`${file("src/a.ts")} is slow`, "src/a.ts is slow"],
  [`${at(cat)} ${file("src/a.ts")}`, "src/a.ts"],
  [`${at(cat)} ${at(bob)} ${file("src/a.ts")}`, "/code/shop/src/a.ts"],
  [
    `${file("logo.PNG")} ${file("my notes.md")} ${file("@types/a.ts")}`,
    "`logo.PNG` `my notes.md` `@types/a.ts`",
  ],
])("the agents read source %# as plain text", (source, text) => {
  expect(textOf(source, ann, terminals)).toBe(text);
});

test.each([
  ["hello", "own"],
  [`${at(ann)} hello`, "own"],
  [`${at(bob)} ${at(bob)} hello`, "note"],
  [`${helper} hello`, "request"],
  [`${helper} ${at(bob)} hello`, "note"],
  [`${at(bob)} tell ${at(ann)}`, "request"],
])("the mentions of source %# decide its route", (source, kind) => {
  expect(routeOf(source, ann, terminals).kind).toBe(kind);
});

test("a chip follows a rename, and keeps its last name once the terminal is gone", () => {
  const source = `Ask ${at(bob)}`;
  expect(textOf(source, ann, [ann, { ...bob, name: "rob" }])).toBe("Ask api/rob");
  expect(routeOf(source, ann, [ann])).toMatchObject({
    receivers: [{ label: "api/bob", isClosed: true }],
  });
});

test("a host's file is named as each reader's machine knows it", () => {
  const remote = (project: string, name: string) =>
    terminal(`devbox:${project}`, name, {
      host: "devbox",
      project_folder: `devbox:/srv/${project}`,
    });
  const [dan, eve] = [remote("api", "dan"), remote("docs", "eve")];
  const file = token({ kind: "file", folder: dan.project_folder, path: "main.rs" });
  const read = (reader: TerminalView) => textOf(`${at(reader)} ${file}`, dan, [ann, dan, eve]);
  expect([dan, eve, ann].map(read)).toEqual([
    "main.rs",
    "/srv/api/main.rs",
    "devbox:/srv/api/main.rs",
  ]);
});

test("no name or path can break out of its chip", () => {
  const chip = { kind: "file", folder: "/a b", path: `100%\n${at(bob)}` } as const;
  expect(chipsIn(token(chip)).map((placed) => placed.chip)).toEqual([chip]);
});

test("a damaged chip is only text", () => {
  expect(chipsIn("\uFFF9file %E0 %\uFFFB")).toEqual([]);
});
