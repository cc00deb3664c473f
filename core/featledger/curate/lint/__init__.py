"""Advice on items: their wording, their checks, and how they sit among the others."""
