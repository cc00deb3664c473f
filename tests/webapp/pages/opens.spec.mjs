import { expect, test } from "@playwright/test";
import { step } from "./client.mjs";

test("opens the page", async ({ page }) => {
  await step(page, "Add a note", async () => {
    await page.goto("/");
    await expect(page.getByRole("heading")).toHaveText("Notes");
  });
});
