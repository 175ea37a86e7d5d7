import { mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { answers, button, expect, expectAccessible, say, test } from "./fixtures";

const RESCAN = { timeout: 30_000 };

test("with no runtime the page says how to get one, then offers it", async ({ hub, page }) => {
  await page.goto(hub.link);
  await expect(page.getByRole("heading", { name: "Install a coding agent" })).toBeVisible();
  const claude = page.getByRole("listitem").filter({ hasText: "Claude Code" });
  await button(claude, "Copy").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^npm .*claude-agent-acp$/,
  );
  await expectAccessible(page);

  hub.installScripted("claude");
  await expect(claude).toContainText("needs its adapter", RESCAN);
  hub.installScripted("claude-agent-acp");
  await button(page, "Add Claude Code").click(RESCAN);
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByLabel("Folder", { exact: true })).toHaveValue(hub.project);
  await expect(dialog.getByRole("radio", { name: "Ask first" })).toBeChecked();
  await expectAccessible(page);
  await button(dialog, "Add agent").click();

  await expect(page.getByRole("heading", { name: "Welcome to #all" })).toBeVisible();
  await say(page, "@claude hello");
  await expect(answers(page, "claude")).toContainText("echo:");
});

test("a runtime that never asks makes its owner choose a mode", async ({ hub, page }) => {
  hub.installScripted("pi-acp");
  hub.installScripted("pi");
  await page.goto(hub.link);
  await button(page, "Add pi").click(RESCAN);
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("cannot be made to ask");
  await expect(dialog.locator("[name=mode]:checked")).toHaveCount(0);
  await button(dialog, "Add agent").click();
  await dialog.getByRole("radio", { name: /Never ask.*Dangerous/ }).check();
  await button(dialog, "Add agent").click();

  await page.getByRole("button", { name: /^pi Online/ }).click();
  await expect(page.getByRole("dialog")).toContainText("Never ask");
});

test("a missing folder is named, and removal keeps the agent's messages", async ({ hub, chat }) => {
  const folder = join(hub.root, "brief");
  mkdirSync(folder);
  await hub.addAgent("Code Reviewer", { folder });
  await say(chat, "@code reviewer hello");
  await expect(answers(chat, "Code Reviewer")).toContainText("echo:");

  rmdirSync(folder);
  const entry = chat.getByRole("navigation").getByRole("button", { name: "Code Reviewer" });
  await expect(entry).toContainText("Folder missing", RESCAN);
  await say(chat, "@Code Reviewer again");
  await expect(answers(chat, "Code Reviewer").last()).toContainText("Its folder does not exist");

  await entry.click();
  await button(chat, "Remove agent").click();
  await expect(chat.getByRole("dialog")).toContainText("Remove Code Reviewer?");
  await button(chat, "Remove agent").click();
  await expect(entry).toBeHidden();
  await expect(answers(chat, "Code Reviewer").first()).toContainText("echo:");
});
