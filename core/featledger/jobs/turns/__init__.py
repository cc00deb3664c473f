"""An agent's turn within a job: its prompt, its answer, and undoing what it may not do."""
