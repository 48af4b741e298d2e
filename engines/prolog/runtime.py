"""This process's one SWI-Prolog, which pyswip embeds."""

import atexit
import locale
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from engines.base import EngineError, Unavailable
from engines.prolog import install

BRIDGE = Path(__file__).with_name("bridge")

# Where SWI-Prolog looks for the user's init.pl, packs and personal library.
_PERSONAL_FOLDERS = ("HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_HOME", "XDG_DATA_DIRS")


class QueryError(EngineError):
    """A query ended in an exception that the bridge could not catch."""


def query(goal: str) -> dict[str, Any]:
    """The bindings of the first solution of a goal in the module of loader.pl."""
    prolog = _start()
    from pyswip.prolog import PrologError

    try:
        # A query left open breaks the next one and crashes at exit, so each is run to its end.
        [bindings] = prolog.query(f"once(noughts_loader:({goal}))")
    except PrologError as error:
        raise QueryError(f"Prolog gave up with {str(error).rpartition('Returned: ')[2]}") from None
    return dict(bindings)


def version() -> str:
    """SWI-Prolog's, such as 9.2.9."""
    number = query("current_prolog_flag(version, Number)")["Number"]
    return f"{number // 10_000}.{number // 100 % 100}.{number % 100}"


def to_codes(text: str | Path) -> list[int]:
    """Text as a Prolog list of character codes, which needs no quoting."""
    return [ord(character) for character in str(text)]


def from_codes(codes: list[int]) -> str:
    return "".join(map(chr, codes))


@cache
def _start() -> Any:
    """pyswip starts Prolog as it is imported and takes no arguments, so the environment steers."""
    swipl = install.obtain()
    with patch.dict(os.environ, dict.fromkeys(_PERSONAL_FOLDERS, str(BRIDGE))):  # it holds none
        os.environ["PATH"] = os.pathsep.join([str(swipl.parent), *os.get_exec_path()])
        os.environ.pop("SWI_HOME_DIR", None)
        os.environ.pop("LIBSWIPL_PATH", None)
        # Prolog encodes file names by the locale. Under LC_ALL=C, Python uses UTF-8 all the same.
        if sys.getfilesystemencoding() == "utf-8" and (name := _utf8_locale()):
            os.environ["LC_ALL"] = name
        try:
            from pyswip import Prolog, cleanupProlog
        except Exception as error:  # pyswip's own exception classes cannot be imported either
            raise Unavailable(f"pyswip could not start {swipl}: {error}") from error
        list(Prolog.query(f"atom_codes(File, {to_codes(BRIDGE / 'loader.pl')}), use_module(File)"))
    # SWI-Prolog 9.0 crashes in its final clean-up if a built-in predicate has been wrapped.
    atexit.unregister(cleanupProlog)
    return Prolog


def _utf8_locale() -> str | None:
    for name in ("C.UTF-8", "en_US.UTF-8"):
        with suppress(locale.Error):
            return locale.setlocale(locale.LC_CTYPE, name)
    return None
