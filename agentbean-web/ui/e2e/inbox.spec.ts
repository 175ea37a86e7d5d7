import {
  answers,
  approval,
  button,
  expect,
  expectAccessible,
  script,
  sidebar,
  test,
} from "./fixtures";
import { Peer } from "./peer";

test("runs' approvals and requests to read wait together, and are answered in place", async ({
  hub,
  chat,
}) => {
  await hub.share();
  const peer = await Peer.pair(hub, "reviewer", "ask_before_read");
  await sidebar(chat).getByRole("link", { name: "Inbox" }).click();
  await expect(chat.getByText("Nothing is waiting for you")).toBeVisible();
  await expectAccessible(chat);
  await hub.post(script({ run: "make" }));
  await peer.request("project");
  await expect(approval(chat)).toHaveCount(2);
  await expect(chat).toHaveTitle("(2) Inbox · AgentBean");
  await expectAccessible(chat);

  await button(answers(chat), "Allow").click();
  await expect(approval(chat)).toHaveCount(1);
  await chat.getByRole("link", { name: "Direct message" }).click();
  await expect(chat).toHaveTitle("(1) reviewer · AgentBean");
  await button(approval(chat.getByRole("log")), "Deny").click();
  await expect(chat).toHaveTitle("reviewer · AgentBean");
  expect((await peer.call("peer:permissions")).requests[0].status).toBe("rejected");
  await sidebar(chat).getByRole("link", { name: "all" }).click();
  await expect(answers(chat)).toContainText("ran");
});

test("notifications are offered, never asked for unbidden, and lead to the inbox", async ({
  hub,
  chat,
}) => {
  // A headless browser shows neither the question nor the notification.
  await chat.addInitScript(() => {
    Object.assign(window, { shown: [], asked: 0 });
    document.hasFocus = () => false;
    window.Notification = class {
      static permission = "default";
      static async requestPermission() {
        window.asked += 1;
        return (this.permission = "granted");
      }
      constructor(title) {
        window.shown.push(Object.assign(this, { title }));
      }
      close() {
        this.closed = true;
      }
    };
  });
  await chat.goto(hub.page("/inbox"));
  await button(chat, "Notify me").click();
  await expect(chat.getByText("Notifications are on")).toBeVisible();
  await sidebar(chat).getByRole("link", { name: "Gateway" }).click();
  await hub.post(script({ run: "make" }));
  const titles = () => chat.evaluate(() => window.shown.map(({ title }) => title));
  await expect.poll(titles).toEqual(["echo needs your approval"]);
  await chat.evaluate(() => window.shown[0].onclick());
  await button(approval(chat), "Reject").click();
  await expect.poll(() => chat.evaluate(() => window.shown[0].closed)).toBe(true);
  expect(await chat.evaluate(() => window.asked)).toBe(1);
});
