"""Judge a branch's ledger from git alone. It never touches the store, and writes nothing in the project."""
