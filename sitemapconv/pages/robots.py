"""The former home of `net.robots_rules`, which `watch` still imports."""

from ..net.robots_rules import CRAWLER, MOST_BYTES, Robots

__all__ = ["CRAWLER", "MOST_BYTES", "Robots"]
