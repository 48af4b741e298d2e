"""Backward inference: from a question to the premises that would answer it."""
