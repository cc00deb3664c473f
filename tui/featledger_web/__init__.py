"""The live page: the front end that `featledger serve` runs."""
