"""Finds the pages that differ between two sources."""
