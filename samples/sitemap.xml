<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"
        xmlns:xhtml="http://www.w3.org/1999/xhtml"
        xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"
        xmlns:video="http://www.google.com/schemas/sitemap-video/1.1">
  <url>
    <loc>https://example.com/</loc>
    <lastmod>2024-05-21</lastmod>
    <changefreq>weekly</changefreq>
    <priority>1.0</priority>
  </url>
  <url>
    <loc>https://example.com/blog/beans-and-poles</loc>
    <lastmod>2024-05-21T08:00:00+02:00</lastmod>
    <priority>0.6</priority>
    <xhtml:link rel="alternate" hreflang="en" href="https://example.com/blog/beans-and-poles"/>
    <xhtml:link rel="alternate" hreflang="de" href="https://example.com/de/blog/bohnenstangen"/>
    <image:image><image:loc>https://example.com/images/poles.jpg</image:loc></image:image>
  </url>
  <url>
    <loc>https://example.com/de/blog/bohnenstangen</loc>
    <lastmod>2024-05-22T10:15:00+02:00</lastmod>
    <xhtml:link rel="alternate" hreflang="en" href="https://example.com/blog/beans-and-poles"/>
    <xhtml:link rel="alternate" hreflang="de" href="https://example.com/de/blog/bohnenstangen"/>
  </url>
  <url>
    <loc>https://example.com/shop/seeds?light=shade&amp;region=eu</loc>
    <lastmod>2024-03-15</lastmod>
    <video:video>
      <video:thumbnail_loc>https://example.com/images/sowing.jpg</video:thumbnail_loc>
      <video:title>Sowing in shade</video:title>
      <video:description>Depth, spacing and watering.</video:description>
      <video:content_loc>https://example.com/videos/sowing.mp4</video:content_loc>
      <video:duration>184</video:duration>
    </video:video>
  </url>
</urlset>
