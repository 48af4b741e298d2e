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


def pytest_configure(config: pytest.Config) -> None:
    """Set aside the plugin that comes with Nengo, unless this run asks for it.

    Installing noughts installs that plugin too. It is meant for Nengo's own test suite, but in any
    project it imports Nengo, and skips every test that is marked `slow`.
    """
    plugins = config.pluginmanager
    words = [*config.invocation_params.args, *config.getini("addopts")]
    is_named = any(word in ("nengo", "-pnengo") or word.startswith("nengo.") for word in words)
    is_configured = any(setting.startswith("nengo_") for setting in config.inicfg)
    if plugins.has_plugin("nengo") and not (is_named or is_configured):
        plugins.unregister(name="nengo")
