import { expect, test } from "vitest";
import { otherEnd } from "./ends";

const team = { members: [{ id: "me" }, { id: "you" }], agents: [{ id: "bot" }] };
const other = (userIds, agentIds) => otherEnd(team, { direct: { userIds, agentIds } }, "me")?.id;

test("a direct conversation is shown by whoever is not the reader", () => {
  expect(other(["me", "you"], [])).toBe("you");
  expect(other(["you", "me"], [])).toBe("you");
  expect(other(["me"], ["bot"])).toBe("bot");
  expect(other(["me"], ["removed"])).toBeUndefined();
});
