"""From the code to a ledger: the offer where there is none, and the curation screen."""
