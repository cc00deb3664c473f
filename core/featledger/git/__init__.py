"""Every git command: the repository, its objects, and the fingerprint of the code."""
