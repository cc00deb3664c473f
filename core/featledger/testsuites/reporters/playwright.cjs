// The Playwright reporter, named by PW_TEST_REPORTER.
const { begin, isWanted } = require("./report.cjs");

module.exports = class {
  constructor() {
    this.report = isWanted() ? begin("playwright") : undefined;
    this.projects = [];
  }

  printsToStdio() {
    return false;
  }

  onBegin(config, suite) {
    this.projects = suite.suites;
  }

  onError(error) {
    if (!/^(Error: )?No tests found/.test(error.message)) this.report?.add([], error.location?.file, "error", error);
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
