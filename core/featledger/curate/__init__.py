"""Keeping the ledger worth trusting: ties between its items and the project's code."""
