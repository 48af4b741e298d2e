"""Going: import from `summary`."""

from harness.reporting.tables.summary import across_games

__all__ = ["across_games"]
