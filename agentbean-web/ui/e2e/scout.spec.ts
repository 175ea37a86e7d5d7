import { answers, approval, button, expect, expectAccessible, test } from "./fixtures";

test("with no coding agent, one press asks scout, which is said to be no model", async ({
  hub,
  page,
}) => {
  hub.write("src/main.rs", "// TODO: say hello\n");
  await page.goto(hub.link);
  await expect(page.getByText("It is not a language model")).toBeVisible();
  await expect(page.getByRole("heading", { name: "Install a coding agent" })).toBeVisible();
  await button(page, "@scout find TODO").click();
  await approval(page).locator("[data-kind=allow_once]").click();
  await expect(answers(page, "scout")).toContainText(/src\/main\.rs.*say hello/s);
  await expectAccessible(page);

  await page.getByText("Install a coding agent").click();
  await expect(page.getByRole("listitem").filter({ hasText: "Claude Code" })).toBeVisible();
});
