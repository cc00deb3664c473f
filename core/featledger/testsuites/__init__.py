"""Test runners: finding tests, selecting and running them, and reading the results."""
