"""The catalogue of what can go wrong, and the report of a run."""
