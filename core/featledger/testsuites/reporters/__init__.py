"""Code that runs inside a check, from a copy in a temporary folder, and writes down each test's result.

Each run of a runner writes one file of JSON lines beside that copy: first `{runner, arguments, cwd}`, then
the fields of a `TestResult` for each test, then `{}` if it ran to its end. A runner at work adds the folder
to FEATLEDGER_NO_REPORT, so that the runners which its tests start write nothing.

These files run on the project's Python and Node, which may be old, and import nothing else of ours.
"""
