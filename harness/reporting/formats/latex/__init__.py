"""Tables for a paper: floats that fit one or two columns, or bare tabulars."""

from harness.reporting.formats.latex.floats import bare_tabulars, floats

__all__ = ["bare_tabulars", "floats"]
