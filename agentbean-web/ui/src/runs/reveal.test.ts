import { expect, test } from "vitest";
import { reveal } from "./reveal";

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
