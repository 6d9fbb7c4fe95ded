"""Fetches the pages that sitemaps list, politely, and says whether each may be indexed."""
