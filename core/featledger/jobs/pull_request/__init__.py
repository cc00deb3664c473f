"""The pull request phase."""
