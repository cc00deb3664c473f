"""The turn in which an agent writes one item's test. `prove --write` and jobs share it."""
