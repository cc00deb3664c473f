"""Sorting claims into proven, failing, a guess, never built or untested."""
