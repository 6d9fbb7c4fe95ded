"""Checks documents as a search engine would."""
