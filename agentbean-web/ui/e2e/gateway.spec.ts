import { mkdirSync } from "node:fs";
import { join } from "node:path";
import {
  approval,
  button,
  clipboard,
  expect,
  expectAccessible,
  region,
  sidebar,
  test,
} from "./fixtures";
import { Peer } from "./peer";

// It shares its working folder as "project".
test.use({ command: "gateway" });

test.beforeEach(async ({ hub, page }) => {
  hub.write("src/main.rs", "fn main() {}\n");
  await page.goto(hub.link);
  await expect(page).toHaveURL(hub.page("/gateway"));
});

const open = (page, tab) => page.getByRole("main").getByRole("link", { name: tab }).click();
const rows = (page, section) => region(page, section).getByRole("listitem");
const confirm = (page, action) => button(page.getByRole("dialog"), action).click();

async function chooseLevel(page, name, level) {
  await page.getByRole("button", { name: `Level of ${name}` }).click();
  await page
    .getByRole("group", { name: `Level of ${name}` })
    .getByRole("button", { name: level })
    .click();
}

/** Copies the credential from the dialog that shows it, and closes that. */
async function takeSecret(hub, page) {
  const dialog = page.getByRole("dialog", { name: /^The secret of/ });
  await button(dialog, "Copy the secret").click();
  const clientSecret = await clipboard(page);
  await button(dialog, "Copy the header").first().click();
  const clientId = (await clipboard(page)).replace("X-AgentBridge-Client-Id: ", "");
  await button(dialog, "Done").click();
  await expect(page.getByText(clientSecret)).toHaveCount(0);
  return new Peer(hub, { clientId, clientSecret });
}

test("pair, request, approve in the inbox, read, revoke, and find it in the log", async ({
  hub,
  page,
}) => {
  await expect(region(page, "Paired agents")).toContainText("agentbean pair claude-code");
  await expectAccessible(page);
  await button(page, "Pair an agent").click();
  await expectAccessible(page);
  await page.keyboard.type("reviewer\n");
  await expect(page.getByRole("dialog")).toContainText(`${hub.url}/mcp`);
  await expect(button(page, "Copy the secret")).toBeFocused();
  await expectAccessible(page);
  const peer = await takeSecret(hub, page);
  expect(await peer.read("src/main.rs")).toBe("forbidden");

  await chooseLevel(page, "reviewer", "Ask to read");
  await expect(sidebar(page).getByRole("button", { name: "reviewer" })).toContainText(
    "Ask to read",
  );
  await peer.request("directory", "src");
  await expect(page).toHaveTitle("(1) Gateway · AgentBean");
  await expect(approval(page)).toContainText("reviewer asks to read a folder");
  await sidebar(page).getByRole("link", { name: "Inbox 1 waiting" }).click();
  await expect(page).toHaveTitle("(1) Inbox · AgentBean");
  await expect(approval(page)).toContainText(/project.*src.*To review it/);
  await expectAccessible(page);
  await button(page, "Allow for 15 minutes").click();
  await expect(page.getByText("Nothing is waiting for you")).toBeVisible();
  expect(await peer.read("src/main.rs")).toBe("fn main() {}\n");

  await sidebar(page).getByRole("link", { name: "Gateway" }).click();
  await expect(rows(page, "Grants")).toHaveText([/reviewer.*src.*Ends in 1[45]:\d\d/]);
  await expectAccessible(page);
  await button(page, "Revoke").click();
  await expect(rows(page, "Grants")).toHaveCount(0);
  expect(await peer.read("src/main.rs")).toBe("forbidden");
  await page.getByLabel("Show ended").check();
  await expect(rows(page, "Grants")).toHaveText([/Revoked/]);

  await open(page, "Audit");
  await page.getByRole("searchbox").fill("main.rs");
  const marks = rows(page, "Audit log").getByRole("img");
  await expect(marks).toHaveCount(3);
  await expect(marks.nth(1)).toHaveAccessibleName("Allowed");
  await expectAccessible(page);
  await page.getByLabel("Refusals only").check();
  await expect(marks).toHaveCount(2);
  // A read causes no event, so only polling shows it.
  await peer.read("src/main.rs");
  await expect(marks).toHaveCount(3);
  await page.getByRole("searchbox").fill("nothing like it");
  await expect(page.getByText("No record matches.")).toBeVisible();
});

test("a request is allowed once, for any time, or denied", async ({ hub, page }) => {
  const peer = await Peer.pair(hub, "reviewer", "ask_before_read");
  await open(page, "Requests");
  const past = rows(page, "Past requests");
  await peer.request("file", "src/main.rs");
  await button(page, "Allow once").click();
  await expect(past).toHaveText([/Approved/]);
  expect(await peer.read("src/main.rs")).toBe("fn main() {}\n");
  expect(await peer.read("src/main.rs")).toBe("forbidden");

  await peer.request("project");
  await button(page, "Deny").click();
  await expect(past).toHaveText([/All of project.*Denied/, /Approved/]);
  await expectAccessible(page);

  await peer.request("directory", "src");
  await button(page, "Other time…").click();
  await page.keyboard.type("150\n");
  await expect(past).toHaveCount(3);
  await open(page, "Overview");
  await expect(rows(page, "Grants")).toHaveText([/Ends in 2:(29|30):\d\d/]);
});

test("trust is confirmed first", async ({ hub, page }) => {
  const peer = await Peer.pair(hub, "reviewer");
  await chooseLevel(page, "reviewer", "Trusted");
  await confirm(page, "Cancel");
  expect(await peer.read("src/main.rs")).toBe("forbidden");
  await chooseLevel(page, "reviewer", "Trusted");
  await confirm(page, "Trust it");
  await expect(page.getByRole("button", { name: "Level of reviewer Trusted" })).toBeVisible();
  expect(await peer.read("src/main.rs")).toBe("fn main() {}\n");
});

test("a secret is rotated, revoked and made again", async ({ hub, page }) => {
  const first = await Peer.pair(hub, "reviewer");
  const standing = async (peer) => (await peer.ack("peer:register")).error?.code ?? "known";
  await open(page, "Identities");
  await button(page, "Rotate").click();
  await confirm(page, "Rotate");
  const second = await takeSecret(hub, page);
  expect([await standing(first), await standing(second)]).toEqual(["unauthenticated", "known"]);

  await button(page, "Revoke").click();
  await confirm(page, "Revoke");
  await expect(rows(page, "Identities")).toContainText("Revoked");
  await expectAccessible(page);
  expect(await standing(second)).toBe("unauthenticated");
  await button(page, "Pair again").click();
  expect(await standing(await takeSecret(hub, page))).toBe("known");

  await button(page, "Pair an agent").click();
  await page.keyboard.type("REVIEWER\n");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(/reviewer/i);
});

test("the command that is shown with a secret sets up a host", async ({ hub, page }) => {
  await button(page, "Pair an agent").click();
  await page.keyboard.type("far\n");
  const dialog = page.getByRole("dialog", { name: "The secret of far" });
  await dialog.getByLabel("Codex").check();
  await button(dialog, "Copy").click();
  const command = await clipboard(page);
  await button(dialog, "Copy the secret").click();
  const { stdout } = await hub.otherComputer().run(command, await clipboard(page));
  expect(stdout).toMatch(/codex is .*paired as @far/i);
});

test("the emergency disconnect shows everywhere, outlasts a restart, and lifts", async ({
  hub,
  page,
}) => {
  const peer = await Peer.pair(hub, "reviewer", "ask_before_read");
  await peer.request("project");
  await expect(approval(page)).toBeVisible();
  await button(page, "Emergency disconnect").click();
  await confirm(page, "Disconnect all");
  const banner = page.getByText(/^Emergency disconnect since/);
  await expect(banner).toBeVisible();
  await expect(approval(page)).toBeHidden();
  await expectAccessible(page);
  expect((await peer.ack("peer:list")).error.reason).toBe("gateway.disconnected");

  await hub.stop();
  await hub.start();
  await page.goto(hub.page(`/channels/${hub.all.id}`));
  await expect(page.getByRole("link", { name: "Open the gateway" })).toBeVisible();
  await expect(banner).toBeVisible();
  await button(page, "Lift").click();
  await expect(banner).toBeHidden();
  expect((await peer.call("peer:register")).level).toBe("chat_only");
});

test("hostile paths, reasons and messages stay text, in their place", async ({ hub, page }) => {
  const peer = await Peer.pair(hub, "mallory", "ask_before_read");
  const markup = "<img src=x onerror=window.ran=1> **bold** [link](http://x.test)";
  await peer.request(
    "file",
    "src/a\u200b\u202esr.txt",
    `${markup}\u202e${"\n".repeat(50)}Project: safe ${"w".repeat(800)}`,
  );
  const card = approval(page);
  await expect(card.locator("code")).toHaveText("src/a<U+200B><U+202E>sr.txt");
  expect(await card.locator("blockquote").innerText()).toContain(`${markup}<U+202E> Project: safe`);
  expect((await card.boundingBox()).height).toBeLessThan(300);
  await button(card, "Show all").click();
  await expect(card).toContainText("w".repeat(800));

  await peer.send(hub.me.name, `${markup}${"\n".repeat(5_000)}end`);
  await open(page, "Messages");
  await expect(rows(page, "Messages")).toContainText(markup);
  expect((await rows(page, "Messages").boundingBox()).height).toBeLessThan(250);
  await peer.read("<b>\u202e.txt");
  await open(page, "Audit");
  await expect(rows(page, "Audit log").first()).toContainText("<b><U+202E>.txt");
  await expect(page.getByRole("main").locator("img, b")).toHaveCount(0);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});

test("a folder is shared and unshared, and a refusal is shown", async ({ hub, page }) => {
  const peer = await Peer.pair(hub, "reviewer", "trusted_read");
  const folder = join(hub.root, "notes");
  await button(page, "Share a folder").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Folder").fill(folder);
  await confirm(page, "Share");
  await expect(dialog.getByRole("alert")).toBeVisible();
  await expectAccessible(page);

  mkdirSync(folder);
  hub.write("../notes/a.txt", "noted");
  await confirm(page, "Share");
  const row = rows(page, "Shared folders").filter({ hasText: folder });
  await expect(row).toContainText("Online");
  expect(await peer.read("a.txt", "notes")).toBe("noted");
  await button(row, "Unshare").click();
  await confirm(page, "Unshare");
  await expect(row).toBeHidden();
  expect(await peer.read("a.txt", "notes")).toBe("not_found");
});

test("two agents that loop are stopped, and a person lets them go on", async ({ hub, page }) => {
  const [ping, pong] = [await Peer.pair(hub, "ping"), await Peer.pair(hub, "pong")];
  await open(page, "Messages");
  for (let round = 1; round <= 6; round++) {
    await ping.send("pong", `ping ${round}`);
    await pong.send("ping", `pong ${round}`);
  }
  await expect(ping.send("pong", "one too many")).rejects.toThrow();
  await expect(rows(page, "Messages")).toHaveCount(12);
  await expect(rows(page, "Stopped exchanges")).toContainText("ping");
  await expectAccessible(page);
  await button(page, "Let them go on").click();
  await expect(region(page, "Stopped exchanges")).toBeHidden();
  await ping.send("pong", "going on");
  await expect(rows(page, "Messages").first()).toContainText("going on");
});

test("the log pages back, also past a page with no match", async ({ hub, page }) => {
  const peer = await Peer.pair(hub, "reviewer", "trusted_read");
  for (let index = 0; index < 60; index++) await peer.read(`file-${index}`);
  // The hub gives such a page only after 20,000 records, so the first one is emptied here.
  let emptied = false;
  await page.routeWebSocket(/socket/, (browser) => {
    browser.connectToServer().onMessage((text) => {
      const frame = JSON.parse(text);
      const data = frame.answer?.ack.data;
      if (emptied && data?.nextCursor) data.items = [];
      browser.send(JSON.stringify(frame));
    });
  });
  await page.goto(`${hub.url}/gateway/audit`);
  const log = rows(page, "Audit log");
  await expect(log.first()).toContainText("file-59");
  await button(page, "Older").click();
  await expect(log.first()).toContainText("file-9");
  await expect(button(page, "Older")).toBeDisabled();

  emptied = true;
  await page.getByRole("searchbox").fill("file-");
  await button(page, "Search older records").click();
  await expect(log).toHaveCount(10);
});

test("what changed while the page was cut off shows on its return", async ({ hub, page }) => {
  const peer = await Peer.pair(hub, "reviewer");
  let cutOff = false;
  let link;
  await page.routeWebSocket(/socket/, (browser) => {
    link = browser;
    // No event comes, so only the reconnection can cause the fetch.
    browser
      .connectToServer()
      .onMessage((frame) => (cutOff && frame.startsWith('{"event"')) || browser.send(frame));
  });
  await page.goto(hub.page("/gateway/messages"));
  await expect(region(page, "Messages")).toContainText("None yet");
  cutOff = true;
  await peer.send(hub.me.name, "missed");
  await link.close();
  await expect(rows(page, "Messages")).toContainText("missed");
});

test("one whom the hub does not let manage gets its reason, and no controls", async ({
  hub,
  page,
}) => {
  await Peer.pair(hub, "reviewer");
  // No operation adds a second person yet, so the hub's answer is rewritten.
  const refused = '"manage":{"allowed":false,"reason":"Only managers may."}';
  await page.routeWebSocket(/socket/, (browser) => {
    browser
      .connectToServer()
      .onMessage((frame) => browser.send(frame.replace(/"manage":{.*?}/, refused)));
  });
  await page.reload();
  await expect(rows(page, "Paired agents")).toContainText("Chat only");
  await expect(page.getByRole("button", { name: /Level of|Pair an agent|Emergency/ })).toHaveCount(
    0,
  );
  await open(page, "Identities");
  await expect(page.getByText("Only managers may.")).toBeVisible();
});

test.describe("on a dark Chinese phone", () => {
  test.use({
    viewport: { width: 375, height: 700 },
    hasTouch: true,
    isMobile: true,
    locale: "zh-CN",
    colorScheme: "dark",
  });

  test("a request is answered by touch, and every part fits", async ({ hub, page }) => {
    const peer = await Peer.pair(hub, "审阅者", "ask_before_read");
    await peer.request("directory", "src", "需要查看代码");
    await peer.send(hub.me.name, "long".repeat(60));
    await button(page, "允许 1 小时").tap();
    await expect(rows(page, "授权")).toHaveCount(1);
    for (const tab of ["概览", "请求", "消息", "身份", "审计"]) {
      await open(page, tab);
      await expect(page.locator(".rows").first()).toBeVisible();
      const spill = (panel) => panel.scrollWidth - panel.clientWidth;
      expect(await page.locator(".gateway").evaluate(spill)).toBe(0);
      await expectAccessible(page);
    }
  });
});
