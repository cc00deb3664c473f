"""What the ledger cannot say, in SQLite: runs, accepted wording, and each branch's item metadata."""
