"""A fake GitHub for the tests, with two ways in.

`model` is its state and its rules, and `rest` its REST routes. `server` serves them on loopback to the real
`gh`, by GitHub's own descriptions of its APIs. Where there is no `gh`, `stand_in` answers from the same two.
`programs` writes the `gh` that a test puts on its PATH.
"""
