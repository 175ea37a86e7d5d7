import { expect, test } from "vitest";
import { matchNames, mentionQuery, mentionSplitter } from "./mentions";

test.each([
  ["hi @", ""],
  ["(@Code Rev", "Code Rev"],
  ["你好＠小", "小"],
  ["`x` @a", "a"],
  ["```\nx\n```\n@a", "a"],
  ["me@exam", undefined],
  ["https://example.test/@a", undefined],
  ["`@a", undefined],
  ["```\n@a", undefined],
  ["> @a", undefined],
  ["2 @ ", undefined],
])("typing %j asks for %j", (typed, name) => {
  expect(mentionQuery(typed)?.name).toBe(name);
});

test("names match in any case and width, the nearest first", () => {
  const all = ["jimbob", "Bobby", "Bob", "Ann"].map((name) => ({ name }));
  expect(matchNames(all, "ｂOB").map(({ name }) => name)).toEqual(["Bob", "Bobby", "jimbob"]);
});

test("marks the longest name, wherever it stands as a mention", () => {
  const split = mentionSplitter(["@Bob", "@Bob Jr.", "＠小明", "@c++"].map((text) => ({ text })));
  const marked = split("@bob jr. @BOB, a@bob @bobby @小明你好 @c++")
    .map((part) => (typeof part === "string" ? part : `[${part.mention.text}]`))
    .join("");
  expect(marked).toBe("[@Bob Jr.] [@Bob], a@bob @bobby [＠小明]你好 [@c++]");
});
