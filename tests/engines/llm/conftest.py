import pytest

from tests.engines.llm.chat_server import ChatServer


@pytest.fixture(autouse=True)
def without_an_account(monkeypatch):
    """No test may find the developer's own key or server."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.fixture
def server():
    pytest.importorskip("openai", reason="needs the extra .[llm]")
    with ChatServer() as running:
        yield running
