"""What stands behind the item form: its drafts, its uses and the way to $EDITOR."""
