"""One file a strategy: each yields groups, a ranking or a cut."""
