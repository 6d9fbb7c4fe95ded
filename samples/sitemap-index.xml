<?xml version="1.0" encoding="UTF-8"?>
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <sitemap>
    <loc>https://example.com/sitemap.xml</loc>
    <lastmod>2024-05-22T10:15:00+02:00</lastmod>
  </sitemap>
  <sitemap>
    <loc>https://example.com/urls.txt</loc>
  </sitemap>
</sitemapindex>
