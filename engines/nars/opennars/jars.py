"""Where OpenNARS's code comes from: the user's own build, or Maven Central."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from engines.base import Unavailable

VERSION = "3.0.4"
SETTING = "NOUGHTS_OPENNARS_CLASSPATH"

_OWN_BUILD = (
    "build it from https://github.com/opennars/opennars, and give its jar with those of Guava and "
    f"Commons Lang 3 in the option classpath or in {SETTING}."
)


def locate(classpath: str | None) -> tuple[Path, ...]:
    """The jars and class folders: from `classpath`, else the setting, else an earlier fetch."""
    classpath = classpath or os.environ.get(SETTING)
    if not classpath:
        if _folder().is_dir():
            return tuple(sorted(_folder().glob("*.jar")))
        raise Unavailable(
            "The OpenNARS jar is missing. Run `python -m engines.nars.opennars` to ask Maven "
            f"Central for it, or {_OWN_BUILD}"
        )
    found = []
    for entry in filter(None, classpath.split(os.pathsep)):
        path = Path(entry.removesuffix("*")).expanduser().absolute()
        if not path.exists():
            raise Unavailable(f"The OpenNARS classpath names {path}, which does not exist.")
        found += sorted(path.glob("*.jar")) if entry.endswith("*") else [path]
    return tuple(found)


def fetch() -> Path:
    """Have Maven copy OpenNARS and its dependencies into the user's cache, all or nothing."""
    folder = _folder()
    if folder.is_dir():
        return folder
    if not (maven := shutil.which("mvn")):
        raise Unavailable(f"Fetching OpenNARS needs Maven. Put mvn on PATH, or {_OWN_BUILD}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        project = shutil.copy(Path(__file__).with_name("dependencies.xml"), scratch)
        command = [maven, "--batch-mode", "--quiet", "--update-snapshots", "--file", project]
        command += ["dependency:copy-dependencies", "-DincludeScope=runtime"]
        command += [f"-Dopennars.version={VERSION}", "-DoutputDirectory=jars"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
        if done.returncode:
            errors = re.findall(r"\[ERROR\].*", done.stdout)
            raise Unavailable(
                f"Maven could not fetch org.opennars:opennars:{VERSION}. Instead, {_OWN_BUILD}\n"
                + (errors[0] if errors else done.stderr)
            )
        try:
            Path(scratch, "jars").rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another process got there first
                raise
    return folder


def _folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("noughts") / f"opennars-{VERSION}"
