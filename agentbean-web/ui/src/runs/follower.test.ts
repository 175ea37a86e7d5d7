import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Follower } from "./follower";
import { answerText, emptyTrace, fold } from "./steps";

const ALPHABET = "abcdefghijklmnopqrstuvwxyz";

/** Step number n of the run says the nth letter. */
const stretch = (from, to) => ({
  from,
  to,
  steps: [...ALPHABET.slice(from, to)].map((text) => ({ kind: "text", text })),
});

/** A follower of a run that is saved up to each of `cuts`, and served one stretch a page. */
function following(cuts) {
  const fetch = vi.fn(async (from) => {
    const index = cuts.findIndex((cut) => cut > from);
    if (index < 0) return { ...stretch(from, from), more: false };
    return { ...stretch(cuts[index - 1] ?? 0, cuts[index]), more: index < cuts.length - 1 };
  });
  const follower = new Follower(fetch);
  const shown = [];
  const leave = follower.subscribe(() => shown.push(answerText(follower.trace)));
  return { follower, fetch, shown, leave };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("frames in order need no fetch, and repeats are ignored", async () => {
  const { follower, fetch, shown } = following([]);
  for (const frame of [stretch(0, 2), stretch(2, 3), stretch(0, 2)]) follower.receive(frame);
  await vi.runAllTimersAsync();
  expect(shown.at(-1)).toBe("abc");
  expect(fetch).not.toHaveBeenCalled();
});

test("a frame after a gap is held until the saved trace reaches it", async () => {
  const cuts = [2];
  const { follower, shown } = following(cuts);
  follower.receive(stretch(4, 5));
  follower.receive(stretch(5, 6));
  await vi.advanceTimersByTimeAsync(1_000);
  expect(shown.at(-1)).toBe("ab");
  cuts.push(4);
  await vi.runAllTimersAsync();
  expect(shown.at(-1)).toBe("abcdef");
});

test("a saved stretch that overlaps rebuilds the trace, and the text never shrinks", async () => {
  const { follower, shown } = following([2, 6]);
  follower.receive(stretch(0, 3));
  follower.receive(stretch(6, 7));
  await vi.runAllTimersAsync();
  expect(new Set(shown)).toEqual(new Set(["abc", "abcdefg"]));
});

test("steps relayed just before the page listened arrive once they are saved", async () => {
  const cuts = [2];
  const { follower, shown } = following(cuts);
  follower.followLive();
  await vi.advanceTimersByTimeAsync(500);
  cuts.push(3);
  await vi.runAllTimersAsync();
  expect(shown.at(-1)).toBe("abc");
});

test("nothing is fetched for a run that nobody watches", async () => {
  const { follower, fetch, leave } = following([1]);
  leave();
  follower.receive(stretch(4, 5));
  await vi.runAllTimersAsync();
  expect(fetch).not.toHaveBeenCalled();
});

test("a gap in a run that has ended is given up", async () => {
  const { follower, fetch } = following([1]);
  follower.receive(stretch(4, 5));
  await follower.complete();
  await vi.advanceTimersByTimeAsync(10_000);
  expect(fetch).toHaveBeenCalledTimes(2);
});

test("any loss of frames ends in the whole text, and shows only its beginnings", async () => {
  for (let lost = 0; lost < 256; lost++) {
    const cuts = [];
    const { follower, shown } = following(cuts);
    for (let index = 0; index < 8; index++) {
      if (!(lost & (1 << index))) follower.receive(stretch(index * 3, index * 3 + 3));
      if (index % 3 === 1) cuts.push(index * 3 + 3);
      await vi.advanceTimersByTimeAsync(200);
    }
    await follower.complete();
    expect(shown.at(-1)).toBe(ALPHABET.slice(0, 24));
    expect(shown.every((text) => ALPHABET.startsWith(text))).toBe(true);
  }
});

test("text continues, while tools, plans and usage replace their earlier values", () => {
  const tool = (id, status) => ({ kind: "tool", id, status });
  const trace = fold(emptyTrace, [
    { kind: "thought", text: "h" },
    { kind: "thought", text: "m" },
    { kind: "plan", entries: [1] },
    tool("a", "pending"),
    tool("b", "pending"),
    { kind: "text", text: "o" },
    { kind: "usage", inputTokens: 1 },
    { kind: "text", text: "k" },
    tool("a", "completed"),
    { kind: "plan", entries: [2] },
    { kind: "usage", inputTokens: 2 },
  ]);
  expect(trace.usage.inputTokens).toBe(2);
  expect(trace.blocks).toEqual([
    { kind: "thought", text: "hm" },
    { kind: "plan", entries: [2] },
    tool("a", "completed"),
    tool("b", "pending"),
    { kind: "text", text: "ok" },
  ]);
});
