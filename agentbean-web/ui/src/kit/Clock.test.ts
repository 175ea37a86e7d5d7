import { expect, test } from "vitest";
import { clockFace } from "./Clock";

test("a clock shows hours only when there are some, and stops at zero", () => {
  const faces = [-5_000, 59_999, 3_599_000, 3_600_000, 86_399_000].map(clockFace);
  expect(faces).toEqual(["0:00", "0:59", "59:59", "1:00:00", "23:59:59"]);
});
