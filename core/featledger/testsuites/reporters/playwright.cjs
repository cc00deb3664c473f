// The Playwright reporter, named by PW_TEST_REPORTER.
const { keep } = require("./playwright_evidence.cjs");
const { assign } = require("./playwright_merged.cjs");
const { begin, isWanted } = require("./report.cjs");

module.exports = class {
  constructor() {
    this.report = isWanted() ? begin("playwright") : undefined;
    this.projects = [];
    this.ended = 0;
  }

  printsToStdio() {
    return false;
  }

  onBegin(config, suite) {
    this.projects = suite.suites;
    if (this.report) this.folderOf = assign(suite.allTests());
  }

  onError(error) {
    if (!/^(Error: )?No tests found/.test(error.message)) this.report?.add([], error.location?.file, "error", error);
  }

  onTestEnd(test, result) {
    const folder = this.folderOf?.(test);
    try {
      if (folder) keep(folder, ++this.ended, test, result);
    } catch (error) {
      // Thrown on, it would fail the run.
      console.error(`featledger could not keep this test's attachments: ${error.message}`);
    }
  }

  onEnd() {
    const settings = this.projects.map((suite) => suite.project());
    const helpers = settings.flatMap((project) => [...project.dependencies, project.teardown]);
    for (const project of this.projects) {
      for (const test of project.allTests()) {
        const passed = test.expectedStatus === "passed" && test.results.length ? "passed" : "skipped";
        const status = { expected: passed, unexpected: "failed" }[test.outcome()] || test.outcome();
        // A project that only sets up or tears down proves nothing by passing.
        if (status === "passed" && helpers.includes(project.title)) continue;
        const error = test.results.find((result) => result.error)?.error;
        const labels = [...test.titlePath(), ...(test.tags || [])].join(" ");
        this.report?.add(test.titlePath().slice(3), test.location.file, status, error, labels);
      }
    }
    this.report?.close();
  }
};
