"""Where a chat server is, and the secrets that open it."""

import os
from ipaddress import ip_address
from urllib.parse import parse_qsl, urlsplit

from engines.base import Unavailable
from engines.secrets import Redactor, basic_credentials, secrets_in

_EXAMPLE = "http://127.0.0.1:8080/v1"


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
        self.is_local = _is_this_machine(parts.hostname or "")
        self.authorization = f"Bearer {key}" if key else None
        if parts.username or parts.password:
            login = basic_credentials(parts.username or "", parts.password or "")
            self.authorization = f"Basic {login}"
        self.redact = Redactor([*secrets_in(url), *self.query.values()])


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0 as their address
