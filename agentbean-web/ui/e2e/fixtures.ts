import { test as base, expect } from "@playwright/test";
import axe from "axe-core";
import { Hub } from "./hub";

export { expect };

export const test = base.extend({
  realAgents: [[], { option: true }],
  command: ["up", { option: true }],
  hub: async ({ realAgents, command }, use) => {
    const hub = new Hub(command);
    try {
      if (realAgents.length > 0) await hub.installReal(realAgents);
      await hub.start();
      await use(hub);
    } finally {
      await hub.dispose();
    }
  },
  // Any uncaught error, or anything that the page's security policy had to block, fails the test.
  page: async ({ page }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (entry) => {
      if (/Content Security Policy|Trusted/.test(entry.text())) faults.push(entry.text());
    });
    await use(page);
    expect(faults).toEqual([]);
  },
  /** The page, signed in to a team that has the scripted agent `echo`. */
  chat: async ({ hub, page }, use) => {
    await hub.addAgent("echo");
    await page.goto(hub.link);
    await expect(page.getByRole("log")).toBeVisible();
    await use(page);
  },
});

export const script = (...actions) => `@echo script: ${JSON.stringify(actions)}`;

export const composer = (scope) => scope.locator("textarea").last();

export async function say(scope, text) {
  await composer(scope).fill(text);
  await composer(scope).press("Enter");
}

export const answers = (scope, name = "echo") => scope.getByRole("article", { name, exact: true });

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

export const approval = (scope) => scope.getByRole("group", { name: "Approval", exact: true });

export const region = (scope, name) => scope.getByRole("region", { name, exact: true });

export const sidebar = (page) => page.getByRole("navigation", { name: "Navigation" });

export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

export async function openThread(row) {
  await row.hover();
  await row.getByRole("link", { name: "Reply in thread" }).click();
  return row.page().getByRole("region", { name: "Thread" });
}

export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  const faults = await page.evaluate(async () => {
    // Colours are judged once they have faded in.
    const fading = document
      .getAnimations()
      .filter(({ effect }) => effect.getTiming().iterations === 1);
    await Promise.allSettled(fading.map(({ finished }) => finished));
    const { violations } = await window.axe.run({ preload: false });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
  });
  expect(faults).toEqual([]);
}
