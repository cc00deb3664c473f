"""What the ledger's commits did. It only reads git, and runs nothing from the project."""
