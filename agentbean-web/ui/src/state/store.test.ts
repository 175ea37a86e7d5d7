import { beforeEach, describe, expect, test } from "vitest";
import { applyEvent, forgetFetched, load, useTeam } from "./store";
import { emptyTeam, reduce } from "./team";

const message = (seq, more = {}) => ({
  id: `m${seq}`,
  seq,
  channelId: "c",
  replyCount: 0,
  ...more,
});
const created = (seq, more = {}) => ({ kind: "message_created", message: message(seq, more) });
const dispatch = (status) => ({ kind: "dispatch_updated", dispatch: { id: "d", status } });
const approval = (status) => ({ kind: "approval_updated", approval: { id: "p", status } });
const agent = (id, status) => ({ kind: "agent_updated", agent: { id, status } });
const seqs = (state, key) => state.conversations[key].messages.map(({ seq }) => seq);

const opened = {
  ...emptyTeam,
  channelAgents: { c: [] },
  conversations: {
    c: { messages: [message(1)], older: null },
    m1: { messages: [], older: null, root: message(1) },
  },
};

describe("the reducer", () => {
  test("orders messages by seq, keeps each once, and puts replies in their thread", () => {
    const events = [created(10), created(9), created(10), created(11, { threadId: "m1" })];
    const state = events.reduce(reduce, opened);
    expect(seqs(state, "c")).toEqual([1, 9, 10]);
    expect(seqs(state, "m1")).toEqual([11]);
  });

  test("starts no history for a place that was never opened", () => {
    const state = reduce(opened, created(2, { channelId: "other" }));
    expect(state.conversations).toBe(opened.conversations);
  });

  test("updates a root in the channel and at the head of its thread", () => {
    const state = [
      { kind: "message_updated", message: message(1, { body: "late" }) },
      { kind: "thread_updated", channelId: "c", threadId: "m1", replyCount: 3 },
      created(1),
    ].reduce(reduce, opened);
    expect(state.conversations.c.messages).toEqual([message(1, { body: "late", replyCount: 3 })]);
    expect(state.conversations.m1.root).toEqual(state.conversations.c.messages[0]);
  });

  test("replaces a live run with its answer in one step", () => {
    const live = reduce(opened, dispatch("running"));
    expect(live.dispatches).toHaveLength(1);
    const answered = reduce(live, created(2, { run: { dispatchId: "d" } }));
    expect([answered.dispatches, seqs(answered, "c")]).toEqual([[], [1, 2]]);
  });

  test("holds only open approvals and unfinished dispatches", () => {
    const waiting = [dispatch("waiting_approval"), approval("open")].reduce(reduce, opened);
    expect([waiting.dispatches.length, waiting.approvals.length]).toEqual([1, 1]);
    const ended = [approval("expired"), dispatch("interrupted")].reduce(reduce, waiting);
    expect([ended.dispatches, ended.approvals]).toEqual([[], []]);
  });

  test("gives the same state when any tail of the events is applied again", () => {
    const events = [
      agent("a", "online"),
      agent("b", "online"),
      { kind: "channel_agent_added", channelId: "c", agentId: "a" },
      created(2),
      dispatch("queued"),
      dispatch("running"),
      agent("a", "busy"),
      approval("open"),
      approval("approved"),
      created(3, { run: { dispatchId: "d" } }),
      dispatch("succeeded"),
      { kind: "agent_removed", agentId: "b" },
    ];
    const once = events.reduce(reduce, opened);
    expect(once.agents).toEqual([{ id: "a", status: "busy" }]);
    events.forEach((_, from) => expect(events.slice(from).reduce(reduce, once)).toEqual(once));
  });
});

describe("a fetch", () => {
  beforeEach(() => useTeam.setState(emptyTeam, true));

  test("does not overwrite the events that came while it was in flight", async () => {
    const fetch = async () => {
      [agent("a", "busy"), approval("approved"), created(2)].forEach(applyEvent);
      return {
        agents: [{ id: "a", status: "online" }],
        approvals: [{ id: "p", status: "open" }],
        conversations: opened.conversations,
      };
    };
    await load(fetch, (_, fetched) => fetched);
    const state = useTeam.getState();
    expect([state.agents[0].status, state.approvals, seqs(state, "c")]).toEqual([
      "busy",
      [],
      [1, 2],
    ]);
  });

  test("starts over when events were missed meanwhile", async () => {
    const answers = ["stale", "fresh"];
    const fetch = async () => {
      if (answers.length === 2) forgetFetched();
      return [{ id: "a", status: answers.shift() }];
    };
    await load(fetch, (_, agents) => ({ agents }));
    expect(useTeam.getState().agents[0].status).toBe("fresh");
  });
});
