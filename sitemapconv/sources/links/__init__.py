"""`crawl`: finds a site's pages by following its links."""
