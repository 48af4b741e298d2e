"""Where OpenNARS's code is. It was never published as a jar, so the user builds it."""

import os
from pathlib import Path

from engines.base import Unavailable

SETTING = "NOUGHTS_OPENNARS_CLASSPATH"
HOW_TO_BUILD = (
    "Build it from source: the tag v3.0.4 of https://github.com/opennars/opennars, as "
    "docs/opennars.md shows. Then list its jar, with those of Guava and Commons Lang 3, in "
    f"{SETTING} or in the option classpath."
)


def locate(classpath: str | None) -> tuple[Path, ...]:
    """The jars and class folders that `classpath` names, or else the setting."""
    classpath = classpath or os.environ.get(SETTING, "")
    found = [path for entry in classpath.split(os.pathsep) if entry for path in _expand(entry)]
    if not found:
        raise Unavailable(f"OpenNARS is missing. {HOW_TO_BUILD}")
    return tuple(found)


def _expand(entry: str) -> list[Path]:
    """As for Java, `lib/*` stands for the jars in a folder. So does `lib/*.jar`."""
    path = Path(entry).expanduser().absolute()
    if path.name in ("*", "*.jar"):
        if jars := sorted(path.parent.glob("*.jar")):
            return jars
        fault = "but there is no jar there"
    elif path.exists():
        return [path]
    else:
        fault = "which does not exist"
    raise Unavailable(f"The OpenNARS classpath names {path}, {fault}. {HOW_TO_BUILD}")
