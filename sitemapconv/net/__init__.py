"""The HTTP client, its pacing and the address guard."""
