import { Device } from "./device";
import { answers, expect, button, openThread, say, script, test } from "./fixtures";

test("what is sent while the hub is down arrives once, in order", async ({ hub, chat }) => {
  await say(chat, script({ say: "Partial" }, "hang"));
  await expect(answers(chat)).toContainText("Partial");
  await hub.stop("SIGKILL");
  await expect(chat.getByText("Reconnecting")).toBeVisible();
  await say(chat, "one");
  await say(chat, "two");
  await expect(chat.getByText("Sending…")).toHaveCount(2);

  await hub.start();
  await expect(chat.getByText("Reconnecting")).toBeHidden();
  await expect(chat.locator("[data-state]")).toHaveCount(0);
  await expect(answers(chat)).toContainText("The device was lost");
  await expect(button(answers(chat), "Retry")).toBeEnabled();
  const { items } = await hub.call("channel:history", { channelId: hub.all.id, oldestFirst: true });
  expect(items.map(({ body }) => body).filter((body) => body.length === 3)).toEqual(["one", "two"]);
  await expect(chat.getByRole("article")).toHaveCount(items.length);
});

test("a socket that goes silent is replaced, and a send that got through is not doubled", async ({
  hub,
  page,
}) => {
  const links = [];
  await page.routeWebSocket(/socket/, (browser) => {
    const link = { deaf: false };
    links.push(link);
    browser.connectToServer().onMessage((frame) => link.deaf || browser.send(frame));
  });
  await page.clock.install();
  await hub.post("before");
  await page.goto(hub.link);
  await expect(page.getByRole("article")).toHaveCount(1);

  links[0].deaf = true;
  await say(page, "unanswered");
  const saved = async () =>
    (await hub.call("channel:history", { channelId: hub.all.id })).items.length;
  await expect.poll(saved).toBe(2);
  await hub.post("missed");
  await page.clock.runFor(21_000);

  await expect(page.getByRole("article")).toHaveText([/before$/, /unanswered$/, /missed$/]);
  await say(page, "after");
  await expect(page.locator("[data-state]")).toHaveCount(0);
  expect(await saved()).toBe(4);
});

test("when the hub cannot resume the events, the page fetches everything again", async ({
  hub,
  chat,
}) => {
  const links = [];
  await chat.routeWebSocket(/socket/, (browser) => {
    const server = browser.connectToServer();
    const link = { browser, deaf: false };
    links.push(link);
    server.onMessage((frame) => link.deaf || browser.send(frame));
    // A cursor past the end of the log, as after a restored backup.
    browser.onMessage((frame) => server.send(frame.replace(/"cursor":\d+/, '"cursor":1000000')));
  });
  await hub.post("before");
  await chat.reload();
  await expect(chat.getByRole("article")).toHaveCount(1);

  links[0].deaf = true;
  await hub.post("missed");
  await hub.createChannel("unheard-of");
  await links[0].browser.close();
  await expect(chat.getByRole("link", { name: "unheard-of" })).toBeVisible();
  await expect(chat.getByRole("article")).toHaveText([/before$/, /missed$/]);
});

test("a run whose device comes back is live again, and ends as one answer", async ({
  hub,
  chat,
}) => {
  const device = await Device.withAgent(hub, "far");
  await hub.post("@far go");
  await device.claim();
  await device.save({ kind: "text", text: "First" });
  await device.sync([]);
  const answer = answers(chat.getByRole("log").first(), "far");
  await expect(answer).toContainText(/First.*The device was lost/);
  const thread = await openThread(answer);
  await say(thread, "@echo hello");
  await expect(answer).toContainText("2 replies");

  await device.save({ kind: "text", text: " second" });
  await device.sync([device.run]);
  const root = answers(thread, "far");
  const expectLive = async () => {
    await expect(answer).toHaveText([/Working.*First second2 replies$/]);
    await expect(root).toHaveText([/Working.*First second/]);
    for (const row of [answer, root]) await expect(button(row, "Stop far")).toBeEnabled();
    await expect(button(chat, "Retry")).toHaveCount(0);
  };
  await expectLive();
  await chat.reload();
  await expectLive();

  await device.finish({ kind: "text", text: " third" });
  await expect(answer).toHaveText([/First second third2 replies$/]);
  await expect(root).toHaveText([/First second third/]);
  await expect(chat.locator("[data-state]")).toHaveCount(0);
});
