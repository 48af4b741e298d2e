"""Failures of a run itself. Bad input is `scenarios.errors.InputError`."""


class RunStopped(Exception):
    """The run cannot go on, for a reason outside it. What it has stored is safe."""
