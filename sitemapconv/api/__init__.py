"""The calls that read, write and convert, and the filters between them."""
