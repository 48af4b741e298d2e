from contextlib import ExitStack, closing

import pytest

from engines.registry import load
from engines.secrets import redact
from engines.spec import Spec
from scenarios.game import STANDARD
from tests.engines.llm.chat_server import ChatServer


@pytest.fixture(autouse=True)
def without_an_account(monkeypatch):
    """No test may find the developer's own key or server."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setattr(redact, "_secrets", [])  # nor leave its secrets masked for later tests


@pytest.fixture
def server():
    pytest.importorskip("openai", reason="needs the extra .[llm]")
    with ChatServer() as running:
        yield running


@pytest.fixture
def connect(server):
    """Set up an engine with these options, on the test's server unless `url` is among them."""
    with ExitStack() as stack:

        def set_up(**options):
            settings = {"model": "tiny", "url": server.url} | options
            spec = ",".join(["llm", *(f"{name}={value}" for name, value in settings.items())])
            engine = stack.enter_context(closing(load(Spec(spec)).engine))
            engine.setup(STANDARD, 0)
            return engine

        yield set_up
