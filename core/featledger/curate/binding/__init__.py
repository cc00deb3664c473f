"""Suggests, for an item, the commands that run its tests. It runs and writes nothing."""
