"""A job's workers: processes that each build one item at a time, in a worktree of their own."""
