"""Recognises the objects of libraries that may not be installed, without importing those."""

import sys


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` for a class by its name. Nothing is of a class whose module is not loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
