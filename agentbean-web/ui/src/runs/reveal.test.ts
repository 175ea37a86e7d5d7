import { expect, test } from "vitest";
import { reveal } from "./reveal";

test("spells out what could disguise a command, and nothing else", () => {
  expect(reveal("ls \u202efr- mr\r\u001b")).toBe("ls <U+202E>fr- mr<U+000D><U+001B>");
  expect(reveal("a\tb\r\n你好 👩‍💻\n")).toBe("a\tb\r\n你好 👩‍💻\n");
});
