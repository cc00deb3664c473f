// Writes one runner's report.
const { openSync, writeSync } = require("fs");
const { inspect, stripVTControlCharacters } = require("util");

const MESSAGE_CHARACTERS = 4000;
let underWay = false; // a test may clear the environment

exports.isWanted = () => {
  const quiet = process.env.FEATLEDGER_NO_REPORT || "";
  return !quiet.startsWith("1") && !quiet.includes(__dirname) && !underWay;
};

exports.begin = (runner, args = process.argv.slice(2)) => {
  const file = openSync(`${__dirname}/${(Date.now() / 1000).toFixed(6)}-${process.pid}.jsonl`, "a");
  const write = (fields) => writeSync(file, `${JSON.stringify(fields)}\n`);
  const quiet = process.env.FEATLEDGER_NO_REPORT || "";
  process.env.FEATLEDGER_NO_REPORT = `${quiet}:${__dirname}`;
  underWay = true;
  write({ runner, arguments: args, cwd: process.cwd() });
  return {
    add(titles, file, status, error, labels = "") {
      const message = stripVTControlCharacters(describe(error)).slice(0, MESSAGE_CHARACTERS);
      write({ id: titles.filter(Boolean).join(" > "), file: file || "", status, message, labels });
    },
    close() {
      write({});
      process.env.FEATLEDGER_NO_REPORT = quiet;
      underWay = false;
    },
  };
};

function describe(error) {
  if (!error) return "";
  if (error.generatedMessage && /^(strict|deep|deepStrict)Equal$/.test(error.operator)) {
    const show = (value) => inspect(value, { breakLength: Infinity });
    return `Expected: ${show(error.expected)}\nReceived: ${show(error.actual)}`;
  }
  const cause = error.cause?.code ? ` (${error.cause.code})` : "";
  return `${error.message || error.code || error.value || error}${cause}`;
}
