"""Gets the bytes of documents, from files, streams and sites, and follows indexes."""
