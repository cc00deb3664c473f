"""The project's source files and their syntax trees."""
