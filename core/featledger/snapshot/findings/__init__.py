"""Findings: what needs a person. Each module makes those of one subject."""
