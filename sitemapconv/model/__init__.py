"""What every other part speaks of: entries, errors, limits and diagnostics."""
