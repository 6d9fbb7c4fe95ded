"""Bytes in, entries out. Nothing here opens a file or a socket."""
