"""The journal: its text split into entries, and a note added in its own style."""
