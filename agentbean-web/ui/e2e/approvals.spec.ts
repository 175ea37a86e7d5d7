import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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
  await expect(approval(chat)).toContainText("New file");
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
  await sidebar.getByRole("link", { name: "Run make" }).click();
  await button(approval(chat.getByRole("region", { name: "Thread" })), "Allow").click();
  await expect(answers(chat)).toContainText("ran");
  await expect(chat).toHaveTitle("all · AgentBean");
});
