"""The agent loop: `featledger run`. Front ends call `control`; `driver` runs the `phases`."""
