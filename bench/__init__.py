"""Measures the real program on a real pseudo-terminal."""
