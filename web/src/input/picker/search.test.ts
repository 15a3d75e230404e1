import { expect, test } from "vitest";
import { ann, bob, cat, terminal } from "../fixtures";
import { bestMatch, searchTerminals } from "./search";

const bobby = terminal("api", "Bobby");
const terminals = [
  bobby,
  bob,
  ann,
  cat,
  terminal("api", "sh", { agent: null }),
  terminal("old", "x", { state: "closed" }),
];

function found(query: string) {
  return searchTerminals(terminals, query, ann).map((group) => [
    group.name,
    ...group.terminals.map(({ name }) => name),
  ]);
}

test("open agents are grouped by project, this one's first", () => {
  expect(found("")).toEqual([
    ["shop", "ann", "cat"],
    ["api", "Bobby", "bob"],
  ]);
});

test.each(["API", "api/b"])("%s finds terminals by their project", (query) => {
  expect(found(query)).toEqual([["api", "Bobby", "bob"]]);
});

test.each(["bob", "ｂｏｂ"])("%s finds terminals by name, the exact one first", (query) => {
  expect(found(query)).toEqual([["api", "bob", "Bobby"]]);
});

test("the closest name is offered first, and this terminal only after its equals", () => {
  expect(bestMatch([bobby, bob], "bob", ann)).toBe(bob);
  expect(bestMatch([ann, cat], "shop", ann)).toBe(cat);
  expect(bestMatch([cat, ann], "a", ann)).toBe(ann);
});
