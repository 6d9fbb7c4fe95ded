"""Where entries come from. Each kind of source hands its documents to the one crawl."""
