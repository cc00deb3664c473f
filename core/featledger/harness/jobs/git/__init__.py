"""The job's use of git: `gitwork` commits and sets work aside, and `worktree` gives it a tree."""
