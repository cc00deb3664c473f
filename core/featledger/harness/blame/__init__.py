"""Name the commit at which an item's check began to fail, or say why that cannot be told.

`bisection` picks the commits and `trials` runs each: in a scratch `checkout`, with the libraries that
`borrowing` lends it, kept from the user's code by `isolation`. `answers` words the result.
"""

from featledger.harness.blame.blaming import blame

__all__ = ["blame"]
