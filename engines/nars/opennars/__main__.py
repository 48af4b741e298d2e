"""`python -m engines.nars.opennars` checks the set-up, and says what is missing."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable

from engines.base import Unavailable
from engines.nars.opennars import installation
from engines.nars.opennars.installation import find_jars, find_java, jpype_version


def _passes(part: str, describe: Callable[[], object]) -> bool:
    try:
        print(f"ok      {part}: {describe()}")
    except Unavailable as error:
        print(f"FAILED  {part}: {error}")
        return False
    return True


def _ask_a_question(classpath: str | None) -> str:
    from engines.nars.opennars.bridge import load_build  # needs JPype, which is optional

    build, told = load_build(find_jars(classpath)), ["<robin --> bird>.", "<bird --> animal>."]
    if not any(build.ask(told, ["<robin --> animal>?"], 200, seed=0, explain=False).truths):
        raise Unavailable(f"It cannot answer a simple question. {installation.HOW_TO_BUILD}")
    return f"{build.versions()['OpenNARS']}, which answers a test question"


if __name__ == "__main__":
    parser = ArgumentParser("python -m engines.nars.opennars", description=__doc__)
    parser.add_argument("classpath", nargs="?", help=f"(default: {installation.SETTING})")
    given = parser.parse_args().classpath
    found = [
        _passes("Classpath", lambda: ", ".join(path.name for path in find_jars(given))),
        _passes("Java", lambda: find_java().home),
        _passes("JPype", jpype_version),
    ]
    sys.exit(0 if all(found) and _passes("OpenNARS", lambda: _ask_a_question(given)) else 1)
