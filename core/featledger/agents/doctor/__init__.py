"""Checks on a project's instruction files, ledger and hooks."""
