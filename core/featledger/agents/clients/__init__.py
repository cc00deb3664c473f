"""Run an agent for one turn, and read what it prints."""
