"""The command line. `verbs/` has the table of verbs and a module for each; `render/` prints for people."""
