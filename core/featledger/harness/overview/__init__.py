"""Several projects at once: which they are, what a row says of each, and keeping that current."""
