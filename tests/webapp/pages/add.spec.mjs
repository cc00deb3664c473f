import { test } from "@playwright/test";
import { add, lists, step } from "./client.mjs";

test("adds a note", async ({ page }) => {
  const text = `milk ${Date.now()}`;
  await step(page, "Type a note and click Add", () => add(page, text));
  await step(page, "See it in the list", () => lists(page, text));
});
