"""Keeping snapshots current, and raising alarms."""
