"""Puts written bytes into a stream, a file, or a set of files with an index."""
