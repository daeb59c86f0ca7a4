"""Files to and from tables. Knows formats, not chemistry."""
