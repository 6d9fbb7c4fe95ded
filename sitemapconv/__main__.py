"""`python -m sitemapconv`."""

from .cli import main

main()
