"""Formats with one row for each entry: JSON Lines and CSV."""
