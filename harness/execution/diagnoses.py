"""Moved to `verdict`."""

from harness.execution.verdict import hint

__all__ = ["hint"]
