"""Where a chat server is, and the secrets that open it."""

import os
from base64 import b64encode
from urllib.parse import parse_qsl, unquote, urlsplit

from engines.base import Unavailable
from engines.secrets import MASK

_EXAMPLE = "http://127.0.0.1:8080/v1"
_SHORTEST_SECRET = 4  # characters; masking less would garble ordinary words and numbers


class Address:
    """A server's URL, from an option or the environment, with its credentials set apart."""

    def __init__(self, url: str | None) -> None:
        source = "url" if url else "OPENAI_BASE_URL"
        url = (url or os.environ.get("OPENAI_BASE_URL", "")).strip()
        if not url:
            raise Unavailable(f"Name the server: add ,url={_EXAMPLE} or set OPENAI_BASE_URL.")
        try:
            parts = urlsplit(url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:  # it is not shown: a password in it could not be told from the rest
            raise Unavailable(f"{source} must be an address such as {_EXAMPLE}.")
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise Unavailable("OPENAI_API_KEY holds a character that no key has. Copy it again.")

        self.origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"  # safe to show
        self.base_url = self.origin + parts.path.rstrip("/").removesuffix("/chat/completions")
        self.query = dict(parse_qsl(parts.query))
        self.authorization = f"Bearer {key}" if key else None
        secrets = [key, parts.query, *self.query.values()]
        if parts.username or parts.password:
            login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
            encoded = b64encode(login.encode()).decode()
            self.authorization = f"Basic {encoded}"
            password = parts.password or parts.username or ""  # a token may stand alone
            secrets += [encoded, login, password, unquote(password)]
        self._secrets = sorted(secrets, key=len, reverse=True)

    def masked(self, text: str) -> str:
        """What the server said, less any secret that it has echoed."""
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, MASK)
        return text
