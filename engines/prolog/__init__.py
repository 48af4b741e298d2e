"""Prolog programs as engines, on SWI-Prolog."""
