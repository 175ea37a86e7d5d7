import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { answers, approval, expect, say, test } from "./fixtures";

test.use({ realAgents: ["claude"] });

const START = { timeout: 60_000 };

test("the real Claude streams, asks, and writes only when allowed", async ({ hub, page }) => {
  test.slow();
  await page.goto(hub.link);
  await expect(page.getByRole("button", { name: "@claude" })).toBeVisible();
  const answer = answers(page, "claude").last();
  const finished = () => expect(answer).not.toHaveAttribute("data-state", "live");

  await say(page, "@claude {{hold}}");
  await expect(answer).toContainText(/Working.*I am working on it/, START);
  await fetch(new URL("/control/release", hub.modelUrl), { method: "POST" });
  await expect(answer).toContainText("Now I have finished.");
  await finished();

  const allowed = join(hub.project, "allowed.txt");
  await say(page, `@claude {{write ${allowed} with hello from Claude}}`);
  await expect(approval(page)).toContainText("+hello from Claude", START);
  await expect(answer).toContainText("I will write the file now.");
  expect(existsSync(allowed)).toBe(false);
  await approval(page).locator("[data-kind=allow_once]").click();
  await expect(answer).toContainText("The work is done.");
  await finished();
  expect(readFileSync(allowed, "utf8").trim()).toBe("hello from Claude");

  const rejected = join(hub.project, "rejected.txt");
  await say(page, `@claude {{write ${rejected} with no}}`);
  await expect(approval(page)).toContainText("rejected.txt", START);
  await approval(page).locator("[data-kind=reject_once]").click();
  await finished();
  await expect(answer.getByRole("img", { name: "Failed" })).toBeVisible();
  expect(existsSync(rejected)).toBe(false);

  await say(page, `@claude {{write ${allowed} with something else}}`);
  await expect(approval(page)).toContainText("Creates or overwrites", START);
});
