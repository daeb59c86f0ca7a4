"""Leakage, shift, agreement and scores: functions of points, sides and labels."""
