import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Device } from "./device";
import { answers, approval, button, expect, expectAccessible, say, script, test } from "./fixtures";

test("an approval shows its diff, and allowing it writes the file", async ({ hub, chat }) => {
  const file = join(hub.project, "note.txt");
  writeFileSync(file, "same\nold\n");
  await say(chat, script({ write: { path: "note.txt", text: "same\nnew\n" } }));
  const card = approval(chat);
  await expect(card.locator(".diff-lines > *")).toHaveText(["same", "-old", "+new"]);
  await expect(card).toContainText(/Expires in (29:\d\d|30:0\d)/);
  await expect(card.getByRole("button")).toHaveText(["Allow", "Always allow", "Reject"]);
  await expectAccessible(chat);
  expect(readFileSync(file, "utf8")).toBe("same\nold\n");

  await button(card, "Allow").click();
  await expect(answers(chat)).toContainText("written");
  expect(readFileSync(file, "utf8")).toBe("same\nnew\n");

  await chat.reload();
  await button(chat, "1 tool call").click();
  await chat.getByRole("button", { name: "Write note.txt" }).click();
  await expect(answers(chat)).toContainText("+new");
});

test("rejecting leaves no file, and a command is shown as it is", async ({ hub, chat }) => {
  await say(chat, script({ write: { path: "no.txt", text: "x" } }, { run: "echo \u202egnp" }));
  await expect(approval(chat)).toContainText("Creates or overwrites");
  await button(approval(chat), "Reject").click();
  await expect(approval(chat).locator("pre")).toHaveText("echo <U+202E>gnp");
  expect(existsSync(join(hub.project, "no.txt"))).toBe(false);
});

test("an approval in a closed thread of another channel is signposted", async ({ hub, chat }) => {
  await hub.createChannel("elsewhere");
  const sidebar = chat.getByRole("navigation");
  await sidebar.getByRole("link", { name: "elsewhere" }).click();
  const root = await hub.post("a topic");
  await hub.post(script({ run: "make" }), { threadId: root.id });

  await expect(chat).toHaveTitle("(1) elsewhere · AgentBean");
  await sidebar.getByRole("link", { name: "all 1 waiting for approval" }).click();
  await expect(chat.getByRole("link", { name: "1 reply Needs approval" })).toBeVisible();
  await sidebar.getByRole("link", { name: "Inbox 1 waiting for approval" }).click();
  await expect(approval(chat)).toContainText("make");
  await chat.getByRole("link", { name: "A thread in #all" }).click();
  await button(approval(chat.getByRole("region", { name: "Thread" })), "Allow").click();
  await expect(answers(chat)).toContainText("ran");
  await expect(chat).toHaveTitle("all · AgentBean");
});

test("a command that is only in the title, as Gemini's is, keeps its lines", async ({ chat }) => {
  const title = "touch a # tidy up\nrm -r 'my  notes'";
  await say(chat, script({ ask: { toolCallId: "shell", kind: "execute", title } }));
  expect(await approval(chat).locator("pre").innerText()).toBe(title);
  await expect(approval(chat).locator("strong")).toHaveText("Run this command");
});

test("a double click does not answer the card that moves under the pointer", async ({
  hub,
  chat,
}) => {
  const device = await Device.withAgent(hub, "far");
  await hub.post("@far go");
  await device.claim();
  await device.ask("first");
  await device.ask("second");
  const allow = button(approval(chat), "Allow");
  await expect(allow).toHaveCount(2);
  await allow.first().click({ trial: true });
  await allow.last().click();
  await expect(allow).toHaveCount(1);
  await allow.hover();
  await chat.mouse.down({ clickCount: 2 });
  await chat.mouse.up({ clickCount: 2 });

  await button(approval(chat), "Reject").click();
  await expect(approval(chat)).toHaveCount(0);
  expect(await device.answers()).toEqual(["reject_once", "allow_once"]);
});

test("a huge diff opens a stretch at a time", async ({ chat }) => {
  await say(chat, script({ write: { path: "long.txt", text: "\n".repeat(100_000) } }));
  await button(approval(chat), "Show more of the remaining 99976 lines").click();
  await expect(button(approval(chat), "Show more of the remaining 97976 lines")).toBeAttached();
  await expect(approval(chat).locator(".diff-lines > *")).toHaveCount(2_024);
});
