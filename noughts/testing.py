"""Assertions and Hypothesis strategies for testing an engine."""

from harness.testing import *  # noqa: F403
from harness.testing import __all__ as __all__
