"""The vocabulary and the pure rules. No file, process or database is touched here."""
