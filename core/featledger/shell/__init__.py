"""Shell commands: parsing one, telling what it runs, and telling it from prose."""
