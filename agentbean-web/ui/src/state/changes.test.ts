import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { refreshAll, refreshFor, watch } from "./changes";

const changed = (part) => ({ kind: "gateway_changed", part });
let fetch, watcher;

beforeEach(async () => {
  vi.useFakeTimers();
  fetch = vi.fn(async () => undefined);
  watcher = watch(["grants"], fetch);
  await vi.runAllTimersAsync();
  expect(fetch).toHaveBeenCalledOnce();
  fetch.mockClear();
});

afterEach(() => watcher.stop());

test("a burst causes one fetch at once, and one after it", async () => {
  for (let count = 0; count < 100; count++) refreshFor(changed("grants"));
  expect(fetch).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect(fetch).toHaveBeenCalledTimes(2);
});

test("a change during a slow fetch waits for it, and is not lost", async () => {
  let answer;
  fetch.mockReturnValueOnce(new Promise((resolve) => (answer = resolve)));
  refreshAll();
  refreshFor({ kind: "approval_updated", approval: { access: {} } });
  await vi.runAllTimersAsync();
  expect(fetch).toHaveBeenCalledTimes(1);
  answer();
  await vi.runAllTimersAsync();
  expect(fetch).toHaveBeenCalledTimes(2);
});

test("other lists, runs' approvals and devices' agents cause none", () => {
  refreshFor(changed("messages"));
  refreshFor({ kind: "approval_updated", approval: { dispatchId: "run" } });
  refreshFor({ kind: "agent_updated", agent: { deviceId: "device" } });
  expect(fetch).not.toHaveBeenCalled();
});

test("stopping drops the fetch that was due", async () => {
  refreshAll();
  refreshAll();
  watcher.stop();
  await vi.runAllTimersAsync();
  expect(fetch).toHaveBeenCalledTimes(1);
});
