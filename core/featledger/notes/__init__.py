"""The backlog and the journal: where they are, what they say, and pure edits of their bytes."""
