"""The feature ledger as people have it: find it, read it, edit it in place, follow its items."""
