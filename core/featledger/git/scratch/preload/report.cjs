// Reports the files of the user's tree that Node required, as when a library loads a workspace package.
const { FEATLEDGER_SCRATCH_ROOTS: roots, FEATLEDGER_SCRATCH_REPORT: report } = process.env;

process.on("exit", () => {
  const isUsers = (file) =>
    roots.split("\n").some((root) => file.startsWith(`${root}/`)) && !file.includes("/node_modules/");
  const file = Object.keys(require.cache).find(isUsers);
  if (file) require("fs").appendFileSync(report, `${file}\n`);
});
