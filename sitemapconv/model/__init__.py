"""The types that all other parts share: entries, errors, limits and diagnostics."""
