"""Files that the check's own Python and Node load at start-up. featledger never runs them itself."""
