"""The XML engine: it cuts a stream into batches that lxml parses strictly. It knows no format."""
