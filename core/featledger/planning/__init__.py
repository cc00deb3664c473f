"""Drafting a ledger from a requirements text."""
