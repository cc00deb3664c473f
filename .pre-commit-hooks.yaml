- id: featledger-audit
  name: featledger audit
  description: Refuse a commit that removes an item, rewords one on the way to passing, or breaks the ledger.
  entry: featledger audit --staged
  language: python
  pass_filenames: false
  # pre-commit lists no deleted file, so a `files` pattern would let a deleted ledger through.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
