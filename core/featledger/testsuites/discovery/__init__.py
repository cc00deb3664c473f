"""Finding the project's tests."""
