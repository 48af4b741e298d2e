"""Narsese: its terms, their syntax, and how they are matched."""
