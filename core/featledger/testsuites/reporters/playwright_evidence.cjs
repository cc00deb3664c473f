// Puts a Playwright test's steps and attachments in a folder of its own. A picture is named after its step.
const fs = require("fs");
const path = require("path");

const ENDINGS = { "image/png": ".png", "image/jpeg": ".jpg", "text/plain": ".txt", "application/json": ".json" };
const NAME_BYTES = 200;

exports.keep = (top, number, test, result) => {
  const steps = [];
  const stepOf = new Map();
  (function walk(children, outer) {
    for (const step of children) {
      const named = step.category === "test.step" ? step : outer;
      if (named === step) steps.push(step);
      for (const attachment of step.attachments || []) stepOf.set(attachment, named);
      walk(step.steps, named);
    }
  })(result.steps);
  const isLast = (each) => /test-(finished|failed)-\d+\.png$/.test(each.path || "");
  const isPicture = (each) => each.contentType.startsWith("image/");
  const passed = result.status === "passed";
  // The picture that Playwright takes at the end adds nothing to a pass that has its own.
  const hasOwn = result.attachments.some((each) => isPicture(each) && !isLast(each));
  const attachments = result.attachments.filter((each) => !(passed && hasOwn && isLast(each)));
  if (!steps.length && !attachments.length) return;

  const folder = path.join(top, fileName(`${number} ${test.title}`));
  fs.mkdirSync(folder, { recursive: true });
  const titles = test.titlePath().slice(3).filter(Boolean);
  const listed = steps.map((step) => ({ title: step.title, passed: !step.error }));
  const about = { test: titles.join(" > "), file: test.location.file, status: result.status, steps: listed };
  fs.writeFileSync(path.join(folder, "steps.json"), `${JSON.stringify(about, null, 2)}\n`);
  const failed = steps.filter((step) => step.error).pop();
  const end = passed ? test.title : `Failed at ${(failed || test).title}`;
  attachments.forEach((each, index) => {
    const ending = path.extname(each.path || "") || ENDINGS[each.contentType] || path.extname(each.name);
    const step = isPicture(each) && (isLast(each) ? end : stepOf.get(each)?.title);
    // The number keeps the order, so a step's own would show twice.
    const name = (step || each.name.replace(ending, "")).replace(/^(step *\d+\W*|\d+[.):] +)(?=\w)/i, "");
    const file = path.join(folder, fileName(`${index + 1} ${name}`) + ending);
    if (each.body) fs.writeFileSync(file, each.body);
    else if (each.path && fs.existsSync(each.path)) fs.copyFileSync(each.path, file);
  });
};

function fileName(text) {
  const plain = text.replaceAll("/", "\u2215").replace(/[\x00-\x1f]/g, " ");
  return Buffer.from(plain).subarray(0, NAME_BYTES).toString().replace(/\ufffd$/, "");
}
