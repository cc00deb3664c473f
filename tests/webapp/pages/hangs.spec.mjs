import { writeFileSync } from "node:fs";
import { test } from "@playwright/test";

test("never ends", async ({ page }) => {
  test.setTimeout(0);
  await page.goto("/");
  writeFileSync(process.env.BEGUN, "");
  await new Promise(() => {});
});
