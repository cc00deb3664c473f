import { expect, test } from "@playwright/test";
import { add, lists, step } from "./client.mjs";

test("clears the list", async ({ page }) => {
  await step(page, "Add a note", async () => {
    await add(page, "tea");
    await lists(page, "tea");
  });
  await step(page, "Click Clear and see an empty list", async () => {
    await page.getByRole("button", { name: "Clear" }).click();
    await expect(page.getByRole("listitem")).toHaveCount(0, { timeout: 1000 });
  });
});
