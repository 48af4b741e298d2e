"""`python -m engines.nars.opennars` checks the set-up, and says what is missing."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from engines.base import Unavailable
from engines.nars.opennars import jars
from engines.nars.opennars.java import find_java, require_jpype

_PREMISES = ("<robin --> bird>.", "<bird --> animal>.")
_QUESTION = "<robin --> animal>?"
_CYCLES = 200


def main() -> int:
    parser = ArgumentParser("python -m engines.nars.opennars", description=__doc__)
    parser.add_argument("classpath", nargs="?", help=f"(default: {jars.SETTING})")
    classpath = parser.parse_args().classpath
    found = [
        _report("Classpath", partial(_describe_classpath, classpath)),
        _report("Java", _describe_java),
        _report("JPype", _describe_jpype),
    ]
    if not (all(found) and _report("OpenNARS", partial(_ask_a_question, classpath))):
        return 1
    print("The engines opennars-v1 and opennars-v2 are ready.")
    return 0


def _report(part: str, describe: Callable[[], str]) -> bool:
    try:
        print(f"ok      {part}: {describe()}")
    except Unavailable as error:
        print(f"FAILED  {part}: {error}")
        return False
    return True


def _describe_classpath(classpath: str | None) -> str:
    return ", ".join(path.name for path in jars.locate(classpath))


def _describe_java() -> str:
    java = find_java()
    return f"{java.version}, in {java.home}"


def _describe_jpype() -> str:
    require_jpype()
    return version("jpype1")


def _ask_a_question(classpath: str | None) -> str:
    from engines.nars.opennars.bridge import load_build

    build = load_build(jars.locate(classpath))
    (truth,) = build.ask(_PREMISES, [_QUESTION], _CYCLES, seed=0, explain=False).truths
    if truth is None:
        raise Unavailable(f"It runs, but cannot answer a simple question. {jars.HOW_TO_BUILD}")
    return f"{build.versions()['OpenNARS']}, which answers a test question"


if __name__ == "__main__":
    sys.exit(main())
