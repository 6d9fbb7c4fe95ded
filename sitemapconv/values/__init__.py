"""The rules for URLs, dates, text and the other values of an entry."""
