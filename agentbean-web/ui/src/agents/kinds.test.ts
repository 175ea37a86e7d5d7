import { expect, test } from "vitest";
import { isCodingAgent, isGatewayOnly } from "./kinds";

const paired = { level: "chat_only" };
const scout = { runtime: "scout" };
const custom = { runtime: null };
const device = (...runtimes) => ({ facts: { runtimes } });

test("neither scout nor a paired agent counts as a coding agent", () => {
  expect([paired, scout, custom].map(isCodingAgent)).toEqual([false, false, true]);
});

test("a team is only a gateway when its devices have said that they run nothing", () => {
  expect(isGatewayOnly({ devices: [device(), { facts: null }], agents: [paired] })).toBe(true);
  expect(isGatewayOnly({ devices: [], agents: [] })).toBe(false);
  expect(isGatewayOnly({ devices: [{ facts: null }], agents: [] })).toBe(false);
  expect(isGatewayOnly({ devices: [device(), device({ id: "scout" })], agents: [] })).toBe(false);
  expect(isGatewayOnly({ devices: [device()], agents: [custom] })).toBe(false);
});
