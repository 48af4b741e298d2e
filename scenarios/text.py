"""Opening users' text files. Every parser takes the text that comes from here."""

import re
from pathlib import Path

from scenarios.errors import InputError

MAX_BYTES = 2_000_000  # of a file that people write by hand


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """A file in UTF-8, Windows-1252, or UTF-16 or UTF-32 with its mark. Lines end in LF."""
    from bs4.dammit import UnicodeDammit  # slow to import, and most commands open no file

    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(f"{path} is over the limit of {limit // 10**6} MB.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path} is not text, or is UTF-16 with no mark. Save it as UTF-8.")
    return re.sub(r"\r+\n?", "\n", text)
