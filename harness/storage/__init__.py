"""Runs on disk: the SQLite store, and exports. Only here do outcomes become text."""
