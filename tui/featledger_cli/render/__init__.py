"""Output for people. Users' text goes out as styled pieces, never as markup."""
