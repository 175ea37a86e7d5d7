import {
  answers,
  button,
  composer,
  expect,
  expectAccessible,
  region,
  say,
  sidebar,
  test,
} from "./fixtures";
import { Peer } from "./peer";

test("a direct message reaches an agent with no mention", async ({ chat }) => {
  await button(chat, "New message").click();
  await expect(chat.getByRole("option")).toHaveText([/^scout.*not a language model/, /^echo/]);
  await expectAccessible(chat);
  await chat.keyboard.type("@EC\n");
  await expect(chat.getByRole("heading", { level: 1 })).toHaveText("echo");
  await expect(composer(chat)).toBeFocused();
  await say(chat, "just between us");
  await expect(answers(chat)).toContainText(/echo:.*just between us/s);
  await expect(chat.getByRole("button", { name: "Agents in this channel" })).toBeHidden();
  await expectAccessible(chat);

  await say(chat, "@scout list");
  await expect(chat.getByText("@scout is not in this conversation")).toBeVisible();
  await expect(button(chat, "Add to channel")).toBeHidden();

  const address = chat.url();
  await sidebar(chat).getByRole("link", { name: "all" }).click();
  await sidebar(chat).getByRole("button", { name: "echo" }).click();
  await button(chat, "Message").click();
  await expect(chat).toHaveURL(address);
  await expect(region(chat, "Direct messages").getByRole("link")).toHaveText(["echo"]);
  await expect(region(chat, "Channels").getByRole("link")).toHaveText(["all"]);
});

test("a paired agent is marked as such, and gets messages when it checks", async ({
  hub,
  chat,
}) => {
  const peer = await Peer.pair(hub, "reviewer");
  await composer(chat).pressSequentially("@rev");
  await expect(chat.getByRole("option")).toHaveText([/^reviewerPaired · Chat only$/]);
  await say(chat, "@reviewer in the open");
  await expect(chat.getByText("@reviewer sees this when it next checks.")).toBeVisible();

  await peer.send(hub.me.name, "Hello from my terminal");
  await region(chat, "Direct messages").getByRole("link", { name: "reviewer" }).click();
  await expect(answers(chat, "reviewer")).toContainText(/Paired agent.*Hello from my terminal/);
  await expect(chat.getByText("reviewer sees your message when it next checks.")).toBeVisible();
  await expectAccessible(chat);
  await say(chat, "Hello back");
  const inbox = async () => (await peer.call("peer:messages")).items.map(({ content }) => content);
  await expect.poll(inbox).toEqual(["@reviewer in the open", "Hello back"]);

  await sidebar(chat).getByRole("button", { name: "reviewer" }).click();
  await expect(chat.getByRole("term")).toHaveText(["Status", "Level"]);
  await chat.getByRole("link", { name: "Open the gateway" }).click();
  await expect(region(chat, "Paired agents")).toContainText("reviewer");
});
