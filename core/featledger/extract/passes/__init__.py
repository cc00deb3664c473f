"""The passes that need no framework."""
