"""Formats with one row for each entry: JSON Lines, CSV, xlsx and Parquet."""
