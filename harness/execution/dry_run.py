"""Moved to `runner`."""

from harness.execution.runner import Forecast, forecast

__all__ = ["Forecast", "forecast"]
