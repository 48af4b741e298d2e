"""Tables for a paper: floats that fit one or two columns, or bare tabulars."""

from harness.reporting.latex.floats import floats, tabulars

__all__ = ["floats", "tabulars"]
