// Runs each line of stdin, the body of an async function, on one of the open tabs, and prints the outcome.
const { chromium, expect } = require("@playwright/test");
const AsyncFunction = (async () => {}).constructor;
const PATIENCE_MS = 1000 * (process.env.FEATLEDGER_PATIENCE || 60);

(async () => {
  const browser = await chromium.launch({ executablePath: process.argv[2] || undefined });
  const tabs = {};
  for await (const line of require("readline").createInterface({ input: process.stdin })) {
    const { tab, options, code, values } = JSON.parse(line);
    if (!tabs[tab]) {
      const page = await browser.newPage(options);
      const faults = [];
      page.setDefaultTimeout(PATIENCE_MS);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => /Content Security/.test(message.text()) && faults.push(message.text()));
      tabs[tab] = { page, faults, expect: expect.configure({ timeout: PATIENCE_MS }) };
    }
    const scope = { ...tabs[tab], ...values };
    const outcome = await new AsyncFunction(...Object.keys(scope), code)(...Object.values(scope)).then(
      (value) => ({ value: value ?? null }),
      (error) => ({ error: error.message }),
    );
    console.log(JSON.stringify(outcome));
  }
  await browser.close();
})();
