"""Python: each file as an outline of its names, followed across files."""
