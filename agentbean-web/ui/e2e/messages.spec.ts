import {
  answers,
  button,
  composer,
  expect,
  expectAccessible,
  openThread,
  say,
  test,
} from "./fixtures";

test("mentions complete by keyboard, in any script", async ({ hub, chat }) => {
  await hub.addAgent("小明 助手");
  const input = composer(chat);
  await input.pressSequentially("hi @");
  await expect(chat.getByRole("option")).toHaveCount(4);
  await expectAccessible(chat);
  await input.press("ArrowDown");
  await input.press("ArrowDown");
  await input.press("Tab");
  await expect(input).toHaveValue("hi @小明 助手 ");

  await input.pressSequentially("和＠EC");
  await input.press("Enter");
  await expect(input).toHaveValue("hi @小明 助手 和@echo ");
  await input.pressSequentially("`@e");
  await expect(chat.getByRole("listbox")).toBeHidden();
  await input.pressSequentially("cho`");
  await input.press("Enter");
  await expect(answers(chat, hub.me.name).locator(".mention")).toHaveText(["@小明 助手", "@echo"]);
  await expect(answers(chat, "小明 助手").first()).toContainText("echo:");
});

test("Enter never sends while an input method composes", async ({ chat }) => {
  const input = composer(chat);
  await input.fill("你好");
  await input.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await input.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await input.press("Shift+Enter");
  await expect(input).toHaveValue("你好\n");
  await input.press("Enter");
  await expect(chat.getByRole("article")).toHaveText([/你好$/]);
});

test("a message over the limit stays in the composer", async ({ chat }) => {
  await say(chat, "字".repeat(90_000));
  await expect(chat.getByRole("alert")).toContainText("256 KiB");
  expect(await composer(chat).inputValue()).toHaveLength(90_000);
});

test("a refused message says why, and can be edited or retried", async ({ chat }) => {
  // The hub refuses an empty body, which the composer never sends.
  let refusals = 2;
  await chat.routeWebSocket(/socket/, (browser) => {
    const server = browser.connectToServer();
    browser.onMessage((frame) =>
      server.send(frame.replace("precious", (word) => (refusals-- > 0 ? "" : word))),
    );
  });
  await chat.reload();
  await say(chat, "precious");
  await expect(chat.getByRole("alert")).toContainText("Not sent.");
  await button(chat, "Edit").click();
  await expect(composer(chat)).toHaveValue("precious");
  await composer(chat).press("Enter");
  await button(chat, "Retry").click();
  await expect(chat.locator("[data-state]")).toHaveCount(0);
  await expect(chat.getByRole("article")).toHaveText([/precious$/]);
});

test("in a new channel, a mention that reached nobody says why", async ({ chat }) => {
  await button(chat, "Create a channel").click();
  await chat.keyboard.type("ALL\n");
  await expect(chat.getByRole("dialog").getByRole("alert")).toBeVisible();
  await chat.getByRole("dialog").getByLabel("Name").fill("设计");
  await button(chat, "Create").click();
  await expect(chat.getByRole("heading", { level: 1 })).toHaveText("设计");
  await expect(composer(chat)).toBeFocused();

  await say(chat, "@nobody and @echo, hello");
  await expect(chat.getByText("Nobody here is called @nobody.")).toBeVisible();
  await button(chat, "Add to channel").click();
  await expect(chat.getByText("@echo is now in this channel")).toBeVisible();
  await say(chat, "@echo again");
  await expect(answers(chat).first()).toContainText("again");
});

test("a thread keeps its replies, and its agent answers without a mention", async ({
  hub,
  chat,
}) => {
  await say(chat, "a topic");
  const thread = await openThread(answers(chat, hub.me.name));
  await expect(composer(thread)).toBeFocused();
  await say(thread, "@echo first");
  await expect(thread.getByText("2 replies").last()).toBeVisible();
  await say(thread, "second");
  await expect(answers(thread).last()).toContainText("second");
  await expectAccessible(chat);

  await chat.reload();
  await expect(thread.getByRole("article")).toHaveCount(5);
  await composer(thread).press("Escape");
  await expect(thread).toBeHidden();
  await expect(chat.getByRole("article")).toHaveText([/a topic.*4 replies/]);
});

test("hostile Markdown runs nothing and fetches nothing", async ({ hub, chat }) => {
  const requests = [];
  chat.on("request", (request) => requests.push(request.url()));
  const bait = `${hub.url}/bait`;
  await hub.post(
    [
      `<script>window.ran = 1</script><img src="${bait}" onerror="window.ran = 1">`,
      `[press](javascript:window.ran=1) ![picture](${bait})`,
      "```js\nconst code = '<b>';\n```",
    ].join("\n\n"),
  );
  const row = chat.getByRole("article");
  await expect(row).toContainText("<script>window.ran = 1</script>");
  await expect(row.locator(".hljs-keyword")).toHaveText("const");
  await row.getByText("press").click();
  await expect(row.locator("img, script, b")).toHaveCount(0);
  expect(await chat.evaluate(() => window.ran)).toBeUndefined();
  expect(requests.filter((url) => !url.startsWith(`${hub.url}/assets/`))).toEqual([]);

  await row.locator("pre").hover();
  await button(row, "Copy").click();
  expect(await chat.evaluate(() => navigator.clipboard.readText())).toBe("const code = '<b>';");
});

test("scrollback reaches the beginning, and holds its place as rows arrive", async ({
  hub,
  page,
}) => {
  for (let index = 0; index < 300; index++)
    await hub.post(`note ${index}${"\nmore".repeat(index % 3)}`);
  // Older pages wait at this gate, so that the view can be measured before and after.
  let openGate;
  const gate = new Promise((resolve) => (openGate = resolve));
  await page.routeWebSocket(/socket/, (browser) => {
    const server = browser.connectToServer();
    browser.onMessage(async (frame) => {
      if (/channel:history.*"cursor"/.test(frame)) await gate;
      server.send(frame);
    });
  });
  await page.goto(hub.link);
  const log = page.getByRole("log");
  const note = (index) => log.getByText(new RegExp(`^note ${index}(more)*$`));
  const toTop = () => log.evaluate((element) => (element.scrollTop = 0));
  const height = () => log.evaluate((element) => element.scrollHeight);
  await expect(note(299)).toBeInViewport();

  await expect(async () => {
    await toTop();
    await expect(note(251)).toBeInViewport({ ratio: 1, timeout: 500 });
  }).toPass();
  // After a jump, the list is at rest once it has measured its spare rows below the window.
  const isAtRest = (element) => {
    const last = [...element.querySelectorAll("article")].at(-1);
    const spare = last.getBoundingClientRect().bottom - element.getBoundingClientRect().bottom;
    return spare >= 400 && last.checkVisibility({ visibilityProperty: true });
  };
  await expect.poll(() => log.evaluate(isAtRest)).toBe(true);
  const [before, short] = [await note(252).boundingBox(), await height()];
  await hub.post("a new one");
  openGate();
  await expect.poll(height).toBeGreaterThan(short * 2);
  await expect
    .poll(async () => Math.abs((await note(252).boundingBox()).y - before.y))
    .toBeLessThan(2);

  await expect(async () => {
    await toTop();
    await expect(note(0)).toBeInViewport({ timeout: 500 });
  }).toPass();
  expect(await log.getByRole("article").count()).toBeLessThan(60);
  await button(page, "Jump to latest").click();
  await expect(log.getByText("a new one")).toBeInViewport();
});
