"""Finds documents in files, streams and sites, and follows indexes."""
