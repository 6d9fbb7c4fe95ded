"""Questions asked of entries: validation, statistics and differences."""
