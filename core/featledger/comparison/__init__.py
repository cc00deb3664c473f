"""A branch beside its base, from git alone: what `audit` judges, and what a person may approve."""
