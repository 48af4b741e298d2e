"""The pytest plugin: one fixture, which imports nothing until a test asks for it.

pytest loads this in every run. It stands outside `harness`, because importing a package of so
common a name would shadow, or be shadowed by, that of an unrelated project.
"""

from types import ModuleType

import pytest


@pytest.fixture(scope="session")
def noughts() -> ModuleType:
    """`assert_legal`, `assert_repeatable` and `assert_accuracy`, for your engine."""
    from harness import testing

    return testing
