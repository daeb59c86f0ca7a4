"""Anything a user passes, to a Dataset of points and units."""
