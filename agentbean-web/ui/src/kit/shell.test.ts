import { expect, test } from "vitest";
import { shellCommand } from "./shell";

test("quotes only the words that need it", () => {
  expect(shellCommand("a", "--url", "http://hub:4100")).toBe("a --url http://hub:4100");
  expect(shellCommand("http://[::1]:1", "it's $HOME")).toBe(`'http://[::1]:1' 'it'\\''s $HOME'`);
});
