// Loaded into every Node of a check, through NODE_OPTIONS. It listens to whichever runner starts there.
// A --reporter option would not do: it replaces the reporters that the project has configured.
const EventEmitter = require("events");
const fs = require("fs");
const Module = require("module");
const path = require("path");
const { begin, isWanted } = require("./report.cjs");

// Turbo lets only a few variables through.
const artifacts = path.join(__dirname, "artifacts");
if (!process.env.FEATLEDGER_ARTIFACTS && fs.existsSync(artifacts)) process.env.FEATLEDGER_ARTIFACTS = artifacts;

function listenToJest() {
  const load = Module._load;
  let hasTests = false;
  Module._load = function (name) {
    const loaded = load.apply(this, arguments);
    if (/jest-runner/.test(name)) hasTests = true;
    if (name !== "@jest/core") return loaded;
    async function runCLI(...args) {
      if (!isWanted()) return loaded.runCLI(...args);
      const report = begin("jest");
      // With no test files, jest exits before it loads its runner.
      const closeIfIdle = () => hasTests || report.close();
      process.on("exit", closeIfIdle);
      const run = await loaded.runCLI(...args);
      process.off("exit", closeIfIdle);
      for (const { testFilePath: file, testExecError, failureMessage, testResults } of run.results.testResults) {
        if (testExecError && !/must contain at least one test/.test(testExecError.message)) {
          report.add([], file, "error", testExecError.message || failureMessage);
        }
        for (const test of testResults) {
          let status = test.status === "failed" ? "failed" : "skipped";
          if (test.status === "passed" && !test.failing) status = test.invocations > 1 ? "flaky" : "passed";
          const error = test.failureMessages[0] || test.retryReasons?.[0];
          report.add([...test.ancestorTitles, test.title], file, status, error);
        }
      }
      report.close();
      return run;
    }
    return Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(loaded), runCLI: { value: runCLI } });
  };
}

async function listenToVitest(home) {
  const chunks = path.join(home, "dist", fs.existsSync(path.join(home, "dist/chunks")) ? "chunks" : "vendor");
  const api = path.join(chunks, fs.readdirSync(chunks).find((name) => name.startsWith("cli-api")));
  const exported = Object.values(await import(require("url").pathToFileURL(api)));
  const { prototype } = exported.find((each) => each?.name === "Vitest");
  const tell = prototype.report;
  let report;

  function add(task, titles, file) {
    const { state, errors = [], retryCount } = task.result || {};
    if (task.tasks) {
      const error = errors.find((each) => !/^No test (suite )?found/.test(each.message));
      if (error) report.add(titles, file, titles.length ? "failed" : "error", error);
      for (const each of task.tasks) add(each, [...titles, each.name], file);
    } else if (state === "pass" && !task.fails) {
      report.add(titles, file, retryCount ? "flaky" : "passed", errors[0]);
    } else {
      report.add(titles, file, state === "fail" ? "failed" : "skipped", errors[0]);
    }
  }

  prototype.report = function (event, ...args) {
    if (event === "onInit" && isWanted()) report = begin("vitest");
    if (report && (event === "onTestRunEnd" || event === "onFinished")) {
      for (const file of this.state.getFiles()) add(file, [], file.filepath);
      const errors = this.config.dangerouslyIgnoreUnhandledErrors ? [] : this.state.getUnhandledErrors();
      for (const error of errors) report.add([], "", "failed", error);
      report.close();
      report = undefined;
    }
    return tell.call(this, event, ...args);
  };
}

function listenToMocha(runner) {
  const report = begin("mocha");
  const add = (test, status, error) => report.add(test.titlePath(), test.file, status, error);
  runner.on("pass", (test) => add(test, test.currentRetry() ? "flaky" : "passed"));
  runner.on("pending", (test) => add(test, "skipped"));
  runner.on("fail", (test, error) => add(test, "failed", error));
  runner.once("end", report.close);
}

// Returns what to call with each event of node:test.
function listenToNode() {
  const report = begin("node", [...process.execArgv, ...process.argv.slice(1)]);
  const open = []; // by depth: the title, and whether it has subtests
  process.on("exit", report.close);
  return (event, test) => {
    if (event === "test:start") {
      open.length = test.nesting;
      if (open[test.nesting - 1]) open[test.nesting - 1].isParent = true;
      open[test.nesting] = { name: test.name };
    }
    if (event !== "test:pass" && event !== "test:fail") return;
    const titles = [...open.slice(0, test.nesting).map((each) => each.name), test.name];
    // A file in which no test ran is itself reported as a test.
    const isFile = !test.nesting && path.resolve(test.name) === test.file;
    const error = test.details.error;
    if (test.skip !== undefined || test.todo !== undefined || test.expectFailure) {
      report.add(titles, test.file, "skipped");
    } else if (event === "test:fail") {
      if (isFile) report.add([], test.file, "error");
      else if (error.failureType !== "subtestsFailed") report.add(titles, test.file, "failed", error.cause || error);
    } else if (!isFile && test.details.type !== "suite" && !open[test.nesting]?.isParent) {
      report.add(titles, test.file, "passed");
    }
  };
}

// mocha and node:test announce their results as events, on objects that they hand to nobody.
function listenToEvents(script) {
  const emit = EventEmitter.prototype.emit;
  const isRunner = process.execArgv.includes("--test") || process.env.NODE_TEST_CONTEXT;
  let tell = isRunner ? listenToNode() : undefined;
  let isTesting = Boolean(tell);
  EventEmitter.prototype.emit = function (event, data) {
    if (event === "start" && this.suite?.root && this.stats && isWanted()) {
      isTesting = true;
      listenToMocha(this);
    } else if (typeof event === "string" && event.startsWith("test:") && this.constructor.name === "TestsStream") {
      if (!tell && isWanted()) tell = listenToNode();
      isTesting = true;
      tell?.(event, data);
    }
    return emit.apply(this, arguments);
  };
  if (/[._-](test|spec)\.[cm]?[jt]s$/.test(script) && checksNothingItself(script)) {
    process.on("exit", () => isTesting || begin("script", []).close());
  }
}

function checksNothingItself(script) {
  const code = fs.readFileSync(script, "utf8").replace(/^\s*\/\/.*|\/\*[^]*?\*\//gm, "");
  const calls = code.replace(/\b(require|console\.\w+)\(/g, "");
  return /["']node:test["']/.test(code) || !/[\w$]\(|\bthrow\b|exitCode|(require\(|import )["']\./.test(calls);
}

if (process.env.FEATLEDGER_MERGED_PLAYWRIGHT && process.send && /playwright/.test(process.argv[1] || "")) {
  require("./playwright_merged.cjs").followWorker();
}

if (isWanted() && require("worker_threads").isMainThread) {
  const script = fs.existsSync(process.argv[1] || "") ? fs.realpathSync(process.argv[1]) : "";
  const vitest = /^(.*\/vitest)\/(vitest\.mjs|dist\/cli\.js)$/.exec(script);
  // The stand-in for node took our programs off PATH, and npm's scripts need them.
  const programs = `${__dirname}/bin:`;
  if (process.env.PATH && !process.env.PATH.includes(programs)) process.env.PATH = programs + process.env.PATH;
  if (/playwright/.test(script) && /^$|playwright\.cjs$/.test(process.env.PW_TEST_REPORTER || "")) {
    process.env.PW_TEST_REPORTER = `${__dirname}/playwright.cjs`;
  }
  // A vitest that is laid out otherwise runs as usual, and gives no report.
  if (vitest) listenToVitest(vitest[1]).catch(() => {});
  listenToJest();
  listenToEvents(script);
}
