// Keeps apart the commands of a merged Playwright run. The merger's folder holds its plan, and takes our marks.
const { execFileSync } = require("child_process");
const fs = require("fs");
const path = require("path");

const folder = process.env.FEATLEDGER_MERGED_PLAYWRIGHT;
const at = (name) => path.join(folder, String(name));
const read = (name) => JSON.parse(fs.readFileSync(at(name), "utf8"));
const spoil = (numbers) => numbers.forEach((number) => fs.writeFileSync(at(`spoiled-${number}`), ""));

// In the runner: finds the command of each test, and returns what gives a test's folder for artifacts.
exports.assign = (tests) => {
  if (!folder) return () => process.env.FEATLEDGER_ARTIFACTS;
  const commands = read("plan.json").commands.map((command, number) => ({ ...command, number }));
  const owners = new Map();
  for (const test of tests) {
    const title = [...test.titlePath(), ...(test.tags || [])].join(" ");
    const near = commands.filter(({ files }) => matches(files, test.location.file));
    const own = near.filter(({ pattern }) => matches(pattern, title));
    if (own.length !== 1) spoil((near.length ? near : commands).map(({ number }) => number));
    owners.set(test.id, own[0]?.number ?? -1);
  }
  fs.writeFileSync(at("owners.json"), JSON.stringify([...owners]));
  return (test) => at(owners.get(test.id));
};

const matches = (pattern, text) => new RegExp(pattern, "i").test(text);

// In a worker: before the tests of another command, resets the servers and gives it its own artifacts.
// A command that was not seen to begin gets no result, so nothing is lost if Playwright's messages change.
exports.followWorker = () => {
  const emit = process.emit;
  process.emit = function (event, message) {
    if (event === "message" && message?.params?.method === "runTestGroup") begin(message.params.params.entries);
    return emit.apply(this, arguments);
  };
};

function begin(entries) {
  const owners = new Map(read("owners.json"));
  const numbers = [...new Set(entries.map(({ testId }) => owners.get(testId)))];
  if (numbers.length > 1) spoil(numbers);
  const [number] = numbers;
  const { reset } = read("plan.json");
  const last = fs.existsSync(at("current")) ? fs.readFileSync(at("current"), "utf8") : undefined;
  if (last !== `${number}`) {
    fs.writeFileSync(at("current"), `${number}`);
    try {
      if (reset && last !== undefined) execFileSync("bash", ["-c", reset], { stdio: "ignore" });
    } catch {
      spoil(numbers);
    }
  }
  // One path for all, since a module may read it only once.
  const link = (process.env.FEATLEDGER_ARTIFACTS = at(`worker-${process.pid}`));
  fs.mkdirSync(at(number), { recursive: true });
  if (fs.existsSync(link)) fs.unlinkSync(link);
  fs.symlinkSync(at(number), link);
  fs.writeFileSync(at(`began-${number}`), "");
}
