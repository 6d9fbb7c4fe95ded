"""Turns the bytes of one document into events. It fetches nothing."""
