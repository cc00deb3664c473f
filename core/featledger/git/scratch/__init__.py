"""Running a command at any commit, in a checkout of its own. `runner.scratch_runner` is the way in."""
