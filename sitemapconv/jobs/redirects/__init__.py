"""Finds where each page of an old site is on the new one."""
