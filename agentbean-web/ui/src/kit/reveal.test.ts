import { expect, test } from "vitest";
import { excerpt, reveal, revealName } from "./reveal";

test("spells out what could disguise a command, and nothing else", () => {
  expect(reveal("ls \u202efr- mr\r\u001b")).toBe("ls <U+202E>fr- mr<U+000D><U+001B>");
  expect(reveal("a\tb\r\n你好 👩‍💻\n")).toBe("a\tb\r\n你好 👩‍💻\n");
});

test("spells out text that would be drawn as nothing", () => {
  expect(reveal("a\u{e0041}\u00ad\u2028\u3164\u200b\ufeff")).toBe(
    "a<U+E0041><U+00AD><U+2028><U+3164><U+200B><U+FEFF>",
  );
  expect(reveal("⚠️ می\u200cروم")).toBe("⚠️ می\u200cروم");
});

test("a name stays on one line, and hides no character", () => {
  expect(revealName("a\nb\tc\u200d\u202e")).toBe("a<U+000A>b<U+0009>c<U+200D><U+202E>");
  expect(revealName(" a  b\u202fc\u2800 ")).toBe("<U+0020>a<U+0020> b<U+202F>c<U+2800><U+0020>");
  expect(revealName("my notes 说明.md")).toBe("my notes 说明.md");
});

test("an excerpt ends at its limit of characters or lines, and splits no pair", () => {
  expect(excerpt("😀😀😀", 2)).toBe("😀😀");
  expect(excerpt("a😀😀", 1)).toBe("a");
  expect(excerpt("a\nb\nc", 99, 2)).toBe("a\nb");
  expect(excerpt("short", 99)).toBe("short");
});
