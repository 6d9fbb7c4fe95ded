<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="http://www.google.com/schemas/sitemap-image/1.1" xmlns:xhtml="http://www.w3.org/1999/xhtml">
<url><loc>https://example.com/a?x=1&y=2</loc></url>
<url><loc>https://example.com/crème</loc><priority>2</priority></url>
<url><loc>https://example.com/b</loc><lastmod>2024-05-01 10:00</lastmod></url>
<url><loc>https://example.com/b</loc></url>
<url><loc>/relative</loc></url>
<url><loc>https://example.com/c d</loc><colour>red</colour></url>
<url><loc>https://example.com/e</loc><image:image><image:loc>https://example.com/e.png</image:loc><image:title>E</image:title></image:image></url>
<url><loc>https://example.com/f</loc><xhtml:link rel="alternate" hreflang="en-UK" href="https://example.com/e"/></url>
<url><loc>http://www.example.com/g</loc></url>
</urlset>
