"""One module for each phase. Its `step(context)` gives the next phase, and is safe to repeat after a kill."""
