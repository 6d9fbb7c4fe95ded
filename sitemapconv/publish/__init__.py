"""Puts written bytes where they belong: a stream, a file, or a set of files with an index."""
