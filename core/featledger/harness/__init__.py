"""Work that spans commits and runs: finding the commit that broke an item."""
