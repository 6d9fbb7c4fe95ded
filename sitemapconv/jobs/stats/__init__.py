"""Counts how a site is built and how fast it publishes."""
