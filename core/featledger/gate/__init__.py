"""Every change goes through here. Nothing else writes the ledger."""
