"""Many plain test commands as one run, whose report can show that some of them would pass."""
