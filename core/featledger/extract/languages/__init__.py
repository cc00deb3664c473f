"""What the rule sets of one language share."""
