import { answers, button, composer, expect, expectAccessible, say, script, test } from "./fixtures";

test("Chinese and dark apply at once, and last", async ({ chat }) => {
  const background = () => chat.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await chat.getByRole("button", { name: "Account and preferences" }).click();
  await chat.getByLabel("Dark").check();
  await chat.getByLabel("简体中文").check();
  await expect(button(chat, "退出登录")).toBeVisible();

  await chat.reload();
  await expect(chat.locator("html")).toHaveAttribute("lang", "zh-CN");
  expect(await background()).not.toBe(light);
  await say(chat, script({ exit: 3 }));
  await expect(answers(chat)).toContainText("智能体的进程在运行中退出");
  await expect(answers(chat)).not.toContainText("The agent's process");
  await say(chat, script({ write: { path: "说明.txt", text: "你好" } }));
  await expect(chat.getByRole("group", { name: "审批" })).toContainText("你好");
  await expectAccessible(chat);
});

test.describe("on a Chinese phone", () => {
  test.use({
    viewport: { width: 375, height: 700 },
    hasTouch: true,
    isMobile: true,
    locale: "zh-CN",
  });

  test("chat, approvals, threads and the drawer work by touch", async ({ hub, chat }) => {
    await hub.createChannel("other");
    await composer(chat).fill(script({ run: `echo ${"long".repeat(60)}` }));
    await button(chat, "发送").tap();
    await expect(button(chat, "Allow")).toBeInViewport({ ratio: 1 });
    expect(await chat.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    await expectAccessible(chat);
    await button(chat, "Allow").tap();
    await expect(button(chat, "1 次工具调用")).toBeVisible();

    await answers(chat).getByText("ran", { exact: true }).tap();
    await answers(chat).getByRole("link", { name: "在话题中回复" }).tap();
    await expect(chat.getByRole("heading", { level: 1 })).toBeHidden();
    await button(chat, "关闭话题").tap();

    await expect(chat.getByRole("navigation")).toBeHidden();
    await button(chat, "打开导航").tap();
    await chat.getByRole("link", { name: "other" }).tap();
    await expect(chat.getByRole("heading", { level: 1 })).toHaveText("other");
    await expect(chat.getByRole("navigation")).toBeHidden();
  });
});
