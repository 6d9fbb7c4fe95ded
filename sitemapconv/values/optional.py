"""Recognises the objects of libraries that may not be installed, without importing those."""

import sys


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` for a class given by name. It is False if the module has not been imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
