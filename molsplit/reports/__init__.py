"""Plots, terminal text and HTML, from plain data."""
