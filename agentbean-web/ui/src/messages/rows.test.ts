import { expect, test } from "vitest";
import { savedRows, unsavedRows } from "./rows";

test("a run that is live again has one row, and then its answer is back in its place", () => {
  const answer = { id: "answer", createdAt: 1, run: { dispatchId: "run" } };
  const conversation = { messages: [answer, { id: "later", createdAt: 2 }] };
  const rows = (live) =>
    [...savedRows(conversation, live), ...unsavedRows(undefined, [], live, "me")].map(
      ({ kind, key }) => `${kind} ${key}`,
    );
  const resumed = { id: "run", status: "running", answerId: "answer" };
  expect(rows([resumed])).toEqual(["message later", "live run"]);
  expect(rows([])).toEqual(["message run", "message later"]);
});
