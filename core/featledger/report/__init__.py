"""The morning report and the log: what happened, for someone with a minute to spare."""
