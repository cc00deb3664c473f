"""What happened and when, from the commits and from what the store saw between them."""
