"""The report as one web page that needs no network."""

from harness.reporting.page.rendering import publish, render, render_games

__all__ = ["publish", "render", "render_games"]
