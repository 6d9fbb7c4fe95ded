"""The names from `model.namespaces` that some modules still import from here."""

from ...model.namespaces import ATOM_03, OFFICIAL, meant_as

__all__ = ["ATOM_03", "OFFICIAL", "meant_as"]
