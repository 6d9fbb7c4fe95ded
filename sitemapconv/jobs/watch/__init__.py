"""Finds what is new on many sites since the last run."""
