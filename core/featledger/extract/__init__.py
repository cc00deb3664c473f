"""A feature inventory from a project's source. It parses, and never runs, the project."""
