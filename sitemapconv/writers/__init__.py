"""Entries in, bytes out."""
