"""One module for each phase. Its `step(shift)` gives the next phase, and is safe to repeat after a kill.

In order: plan, smoke, coding, verifying, review, committing, evaluate.
`questions` waits for a person's answer in the backlog, and `journalling` writes the job's entries.
"""
