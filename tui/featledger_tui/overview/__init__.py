"""The overview of several projects."""
