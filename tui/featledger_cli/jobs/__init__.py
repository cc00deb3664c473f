"""What `run` and `job` share: the running `account`, and a job's `shapes` for `--json`."""
