"""Putting two copies of a lab back together."""
