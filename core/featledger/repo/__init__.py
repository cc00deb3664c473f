"""Git and the code fingerprint. Nothing here changes the user's tree or takes git's index lock."""
