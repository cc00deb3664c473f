"""What stands behind the item form: its drafts and its uses."""
