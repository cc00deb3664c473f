"""Reading and validating `.featledger.toml` and the person's own config."""
