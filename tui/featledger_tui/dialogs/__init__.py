"""Modal dialogs. Import them where they open, to keep them off the start-up path."""
