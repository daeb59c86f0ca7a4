"""Clusterings of points, each with a rule for new points. Knows no chemistry."""
