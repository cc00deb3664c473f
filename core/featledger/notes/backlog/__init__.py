"""The backlog: its Markdown read as entries, and edits that read back as they were meant."""
