"""The functions that carry out the actions of `actions.py`.

They import dialogs and the gate only when they are called, so that neither holds up the first rows.
"""
