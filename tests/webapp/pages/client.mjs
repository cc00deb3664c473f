import { expect, test } from "@playwright/test";

export async function step(page, name, body) {
  await test.step(name, async () => {
    await body();
    await test.info().attach("screenshot", { body: await page.screenshot(), contentType: "image/png" });
  });
}

export async function add(page, text) {
  await page.goto("/");
  await page.getByLabel("Note").fill(text);
  await page.getByRole("button", { name: "Add" }).click();
}

export const lists = (page, text) => expect(page.locator("ul")).toContainText(text, { timeout: 3000 });
