import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { answers, button, expect, say, script, test } from "./fixtures";

const finished = (row) => expect(row).not.toHaveAttribute("data-state", "live");

test("an answer streams, survives a reload, and ends where it stood", async ({ hub, chat }) => {
  await say(
    chat,
    script(
      { think: "Pondering" },
      { plan: ["Look", "Leap"] },
      { say: "First **half**" },
      { waitForFile: "go" },
      { say: ", second half" },
    ),
  );
  const answer = answers(chat);
  await expect(answer).toContainText(/Working.*Pondering.*Look.*Leap.*First half$/);
  await chat.reload();
  await expect(answer).toContainText(/Working.*Pondering.*First half$/);

  const before = await answer.boundingBox();
  writeFileSync(join(hub.project, "go"), "");
  await finished(answer);
  await expect(answer).toContainText("First half, second half");
  expect(await answer.boundingBox()).toEqual(before);

  await chat.reload();
  await expect(answer).toContainText("First half, second half");
  await expect(answer).not.toContainText("Pondering");
  await answer.hover();
  await button(answer, "Show steps").click();
  await expect(answer).toContainText("Pondering");
});

test("a page that joins a fast stream shows every word once", async ({ chat }) => {
  await say(chat, script({ stream: { chunks: 1500, perSecond: 500 } }, "hang"));
  await expect(answers(chat)).toContainText("0 1 2 ");
  await chat.reload();
  const text = answers(chat).locator(".markdown");
  await expect(text).toHaveText(Array.from({ length: 1500 }, (_, index) => index).join(" "));
  await expect(chat.getByRole("button", { name: "Jump to latest" })).toBeHidden();
});

test("the view follows a stream until the reader scrolls up", async ({ chat }) => {
  await say(chat, script({ stream: { chunks: 100_000, perSecond: 1_000 } }));
  const log = chat.getByRole("log");
  const top = () => log.evaluate((element) => element.scrollTop);
  await expect.poll(top).toBeGreaterThan(600);
  await log.hover();
  await chat.mouse.wheel(0, -10_000);
  await expect.poll(top).toBeLessThan(300);
  const length = async () => (await answers(chat).textContent()).length;
  await expect.poll(length).toBeGreaterThan((await length()) + 2_000);
  expect(await top()).toBeLessThan(300);
  await button(chat, "Jump to latest").click();
  await expect.poll(top).toBeGreaterThan((await top()) + 200);
});

test("Stop keeps the partial answer, and lets the queue move", async ({ chat }) => {
  await say(chat, script({ say: "Partial" }, "hang"));
  await expect(answers(chat)).toContainText("Partial");
  await say(chat, "@echo next");
  await expect(answers(chat).last()).toContainText("busy with another request");
  await button(answers(chat).first(), "Stop echo").click();
  await expect(answers(chat).first()).toContainText(/Partial.*Stopped/);
  await expect(answers(chat).nth(1)).toContainText("echo: ");
});

test("a failure names its cause and remedy, and can be retried once", async ({ chat }) => {
  await say(chat, script({ fail: { code: -32000, message: "Authentication required" } }));
  const failed = answers(chat).first();
  await expect(failed).toContainText("The agent is not signed in. Sign in on its device");
  await button(failed, "Retry").click();
  await expect(answers(chat)).toHaveCount(2);
  await expect(button(failed, "Retry")).toBeDisabled();
  await expect(button(answers(chat).last(), "Retry")).toBeEnabled();
});

test("an answer longer than a message downloads whole", async ({ chat }) => {
  await say(chat, script({ repeatText: 1_500_000 }, { say: "end" }));
  await expect(button(chat, "Download all of it")).toBeAttached();
  await chat.reload();
  const download = chat.waitForEvent("download");
  await button(chat, "Download all of it").click();
  const text = readFileSync(await (await download).path(), "utf8");
  expect([text.length, text.slice(-4)]).toEqual([1_500_003, "xend"]);
});

test("a fresh session is announced", async ({ chat }) => {
  await say(chat, script({ say: "Hello" }));
  await expect(answers(chat)).toContainText("Hello");
  await finished(answers(chat));
  await chat.getByRole("button", { name: "Agents in this channel" }).click();
  await button(chat.getByRole("group", { name: "echo" }), "Fresh session").click();
  await expect(chat.getByRole("log")).toContainText("echo starts a fresh session from here.");
});

test("agents that loop are paused, and a person lets them go on", async ({ hub, chat }) => {
  await hub.addAgent("ping", { flags: ["--reply", "@pong yours"] });
  await hub.addAgent("pong", { flags: ["--reply", "@ping yours"] });
  await say(chat, "@ping start");
  await expect(button(chat, "Continue")).toBeVisible();
  const count = async () =>
    (await hub.call("channel:history", { channelId: hub.all.id })).items.length;
  const paused = await count();
  await button(chat, "Continue").click();
  await expect.poll(count).toBeGreaterThan(paused + 2);
});
