"""Finds OpenNARS, which the user builds as it was never published, and a Java to run it."""

import logging
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from engines.base import Unavailable

logger = logging.getLogger(__name__)

SETTING = "NOUGHTS_OPENNARS_CLASSPATH"
HOW_TO_BUILD = (
    "Build it from source: the tag v3.0.4 of https://github.com/opennars/opennars, as "
    "docs/opennars.md shows. Then list its jar, with those of Guava and Commons Lang 3, in "
    f"{SETTING} or in the option classpath."
)
MIN_VERSION = 11  # of Java

_HOW_TO_INSTALL = f"Install version {MIN_VERSION} or later, and put it on PATH or in JAVA_HOME."
_LIBRARIES = (  # in Java's home: macOS's launcher library, and then the virtual machine itself
    "lib/libjli.dylib",
    "lib/jli/libjli.dylib",
    "lib/server/libjvm.so",
    "lib/*/libjvm.so",
)


@dataclass(frozen=True)
class Java:
    """One installation."""

    version: int  # the major one
    home: Path
    library: Path  # what JPype loads


def find_jars(classpath: str | None) -> tuple[Path, ...]:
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


def require_jpype() -> None:
    if not find_spec("jpype"):
        raise Unavailable('JPype is not installed. In the checkout, run: pip install ".[opennars]"')


def find_java() -> Java:
    """The Java in JAVA_HOME, or else the one on PATH, which JPype would pass over."""
    return _inspect(_choose_program(os.environ.get("JAVA_HOME"), shutil.which("java")))


@cache  # so that it warns once
def _choose_program(home: str | None, on_path: str | None) -> str:
    if home and (in_home := shutil.which(str(Path(home, "bin", "java")))):
        return in_home
    if not on_path:
        where = f" JAVA_HOME is {home}, which has no bin/java." if home else ""
        raise Unavailable(f"Java is missing.{where} {_HOW_TO_INSTALL}")
    if home:
        logger.warning("JAVA_HOME is %s, which has no bin/java. Using %s.", home, on_path)
    return on_path


@cache
def _inspect(program: str) -> Java:
    """Ask the program itself, which may be a version manager's script and far from its home."""
    try:
        printed = subprocess.run(
            [program, "-XshowSettings:properties", "-version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=60,
            check=False,
        ).stderr
    except (OSError, subprocess.TimeoutExpired) as error:
        printed = str(error)
    home = re.search(r"java\.home = (.+)", printed)
    version = re.search(r"java\.specification\.version = (?:1\.)?(\d+)", printed)
    if not (home and version):
        said = printed.strip().partition("\n")[0].rstrip(".") or "it printed nothing"
        raise Unavailable(f"{program} is not a working Java: {said}. {_HOW_TO_INSTALL}")
    if int(version[1]) < MIN_VERSION:
        raise Unavailable(f"{program} is Java {version[1]}, which is too old. {_HOW_TO_INSTALL}")
    for pattern in _LIBRARIES:
        if libraries := sorted(Path(home[1]).glob(pattern)):
            return Java(int(version[1]), Path(home[1]), libraries[0])
    raise Unavailable(
        f"The Java in {home[1]} has no library that JPype can load. {_HOW_TO_INSTALL}"
    )
