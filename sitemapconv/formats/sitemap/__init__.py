"""XML sitemaps and sitemap indexes."""
