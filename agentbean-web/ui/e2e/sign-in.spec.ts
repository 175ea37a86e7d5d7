import { button, expect, expectAccessible, test } from "./fixtures";

test("a link signs in once, and leaves no code behind", async ({ hub, page, browser }) => {
  const chatUrl = `${hub.url}/${hub.me.teamSlug}/channels/${hub.all.id}`;
  await page.goto(hub.link);
  await expect(page).toHaveURL(chatUrl);
  expect(await page.evaluate(() => document.cookie)).toBe("");
  const withCookieAlone = await page.request.post(`${hub.url}/api/v1/auth:whoami`);
  expect(withCookieAlone.status()).toBe(401);

  await page.goto(hub.link);
  await expect(page).toHaveURL(chatUrl);

  const stranger = await browser.newPage();
  await stranger.goto(hub.link);
  await expect(stranger.getByRole("heading")).toHaveText("This link no longer works");
  await stranger.close();
});

test("signing out ends every tab, and says how to return", async ({ chat, context }) => {
  const other = await context.newPage();
  await other.goto(chat.url());
  await expect(other.getByRole("log")).toBeVisible();

  await chat.getByRole("button", { name: "Account and preferences" }).click();
  await button(chat, "Sign out").click();
  for (const tab of [chat, other]) await expect(tab.getByText("agentbean open")).toBeVisible();
  await expectAccessible(other);
});

test("an unknown page leads back to chat", async ({ hub, chat }) => {
  await chat.goto(`${hub.url}/${hub.me.teamSlug}/channels/gone`);
  await chat.getByRole("link", { name: "Back to chat" }).click();
  await expect(chat.getByRole("heading", { level: 1 })).toHaveText("all");
});
