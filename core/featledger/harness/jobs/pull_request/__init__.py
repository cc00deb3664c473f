"""The Pull request phase.

attending  the step: open, wait, send comments back, merge
reviewers  whose word counts, and what keeps a merge waiting
text       the title and the body
merged     the sweep after the merge
remote     pushing and fetching
gh         every call to GitHub
"""
