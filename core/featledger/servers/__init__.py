"""The project's `[[server]]` entries: running them for checks, and proposing them."""
