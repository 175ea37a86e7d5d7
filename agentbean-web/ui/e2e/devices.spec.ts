import { button, clipboard, expect, expectAccessible, region, test } from "./fixtures";
import { Peer } from "./peer";

test("an invited device is noticed, and can then be chosen", async ({ hub, page }) => {
  await page.goto(hub.link);
  await button(page, "Add a device").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(/Expires in \d.*Waiting for the device/);
  await expectAccessible(page);
  await button(dialog, "Copy").first().click();
  const other = hub.otherComputer();
  await other.run(await clipboard(page));
  await expect(dialog.getByRole("status")).toContainText("has joined");
  const daemon = await other.startDaemon();
  await expect(dialog.getByRole("status")).toContainText("is connected");
  await button(dialog, "Done").click();
  await expect(region(page, "Devices").getByRole("listitem")).toHaveText([/Online/, /Online/]);

  await button(page, "Add an agent").click();
  await expect(dialog.getByLabel("Folder", { exact: true })).toHaveValue(hub.project);
  await dialog.getByLabel("Device").selectOption({ index: 1 });
  await expect(dialog.getByLabel("Folder", { exact: true })).toHaveValue(other.folder);
  await button(dialog, "Cancel").click();

  hub.write("../other-project/far.txt", "from afar");
  await page.getByRole("link", { name: "Gateway" }).click();
  const share = async () => {
    await button(page, "Share a folder").click();
    await dialog.getByLabel("Device").selectOption({ index: 1 });
    await button(dialog, "Share").click();
  };
  await share();
  const folders = region(page, "Shared folders").getByRole("listitem");
  await expect(folders).toHaveText([/other-project.*Online/]);
  const peer = await Peer.pair(hub, "reviewer", "trusted_read");
  expect(await peer.read("far.txt")).toBe("from afar");

  await daemon.stop();
  await expect(folders).toContainText("Offline");
  await share();
  await expect(dialog.getByRole("alert")).toBeVisible();
});

test("an invite that has expired is replaced", async ({ hub, page }) => {
  await page.clock.install();
  await page.goto(hub.link);
  await button(page, "Add a device").click();
  const command = page.getByRole("dialog").getByText("--invite-code");
  const first = await command.innerText();
  await page.clock.setSystemTime(Date.now() + 30 * 86_400_000);
  await button(page, "Make a new one").click();
  await expect(command).not.toHaveText(first);
});
