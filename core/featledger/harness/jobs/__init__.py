"""The agent loop: `featledger run`."""
