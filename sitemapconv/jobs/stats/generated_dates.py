"""The former place of `GeneratedDate`."""

from ...values.generated_dates import GeneratedDate

__all__ = ["GeneratedDate"]
