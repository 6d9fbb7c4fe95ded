- id: sitemapconv-validate
  name: Validate sitemaps
  description: Check sitemaps as a search engine would.
  entry: sitemapconv validate
  language: python
  files: (?i)(^|/)[^/]*sitemap[^/]*\.(xml|txt)(\.gz)?$
  # One run must see all the files, to find duplicates and language links between them.
  require_serial: true
