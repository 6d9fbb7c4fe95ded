"""The former home of these names."""

from ...values.comparing import changed_fields, paired

__all__ = ["changed_fields", "paired"]
