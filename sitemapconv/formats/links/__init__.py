"""Lists of links that people read: OPML, llms.txt and HTML pages."""
