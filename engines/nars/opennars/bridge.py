"""OpenNARS in this process's Java virtual machine, through JPype."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jpype

from engines.base import Unavailable
from engines.nars.answers import Answers
from engines.nars.opennars.installation import HOW_TO_BUILD, find_java
from engines.nars.reasoner.truth import Truth
from scenarios.errors import InputError

_JAVA_OPTIONS = (
    # OpenNARS sorts some variables by identity hash, which by default comes from a generator that
    # runs on from board to board. Consecutive hashes give the same order whatever came before.
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:hashCode=3",
    "-XX:+UseSerialGC",  # a worker has one core
    "-Xmx768m",
)
# Given a file that does not exist, OpenNARS reads the settings in its jar. Nothing can exist under
# a device. The empty name will not do: from Java 25 it is the current folder.
_NO_SETTINGS_FILE = f"{os.devnull}/settings.xml"
_DEFAULT_SEED = 1
_REQUIRED = {  # a resource that each part of a build has
    "OpenNARS": "org/opennars/main/Nar.class",
    "OpenNARS's config/defaultConfig.xml": "config/defaultConfig.xml",
    "Guava": "com/google/common/io/Resources.class",
    "Commons Lang 3": "org/apache/commons/lang3/StringUtils.class",
}


class OpenNarsBuild:
    """One build of OpenNARS. Each has a class loader to itself, as a JVM starts only once."""

    def __init__(self, classpath: tuple[Path, ...]) -> None:
        _start_java()
        file = jpype.JClass("java.io.File")
        urls = [file(str(path)).toURI().toURL() for path in classpath]
        self._loader = jpype.JClass("java.net.URLClassLoader")(urls)
        missing = [part for part, name in _REQUIRED.items() if not self._loader.getResource(name)]
        if missing:
            raise Unavailable(f"The classpath does not hold {', '.join(missing)}. {HOW_TO_BUILD}")
        try:
            self._nar = jpype.JClass(self._loader.loadClass("org.opennars.main.Nar"))
            self._narsese = jpype.JClass(self._loader.loadClass("org.opennars.io.Narsese"))
            self._new_reasoner(0)
        except (jpype.JException, TypeError, AttributeError) as error:
            raise Unavailable(
                f"This build of OpenNARS does not start on Java {_java_version()}: {error}"
            ) from None

    def versions(self) -> dict[str, str]:
        return {
            "OpenNARS": str(self._nar.VERSION).split("v")[-1],
            "Java": _java_version(),
            "JPype": jpype.__version__,
        }

    def ask(
        self, told: Sequence[str], questions: Sequence[str], cycles: int, seed: int, explain: bool
    ) -> Answers:
        """Put each sentence once to a new reasoner, run it, and take its best answers."""
        nar = self._new_reasoner(seed)
        parser = self._narsese(nar)
        judgments = [_enter(sentence, parser, nar) for sentence in told]
        asked = [_enter(question, parser, nar) for question in questions]
        nar.cycles(cycles)  # on this thread, so the clock plays no part
        answers = [task.getBestSolution() for task in asked]
        return Answers(
            [None if answer is None else _truth(answer) for answer in answers],
            {"cycles": cycles},
            [_evidence(answer, told, judgments) for answer in answers] if explain else (),
        )

    def _new_reasoner(self, seed: int) -> Any:
        # OpenNARS finds its settings through the thread's loader.
        jpype.JClass("java.lang.Thread").currentThread().setContextClassLoader(self._loader)
        nar = self._nar(jpype.JLong(0), _NO_SETTINGS_FILE)
        nar.memory.randomNumber.setSeed((_DEFAULT_SEED + seed) % 2**63)
        return nar


@cache
def load_build(classpath: tuple[Path, ...]) -> OpenNarsBuild:
    return OpenNarsBuild(classpath)


def _start_java() -> None:
    if jpype.isJVMStarted():
        return
    java = find_java()
    try:
        jpype.startJVM(str(java.library), *_JAVA_OPTIONS)
    except (OSError, RuntimeError, ValueError) as error:
        raise Unavailable(f"The Java in {java.home} could not start: {error}") from None
    # Each new reasoner prints where its settings came from.
    nowhere = jpype.JClass("java.io.OutputStream").nullOutputStream()
    jpype.JClass("java.lang.System").setOut(jpype.JClass("java.io.PrintStream")(nowhere))


def _java_version() -> str:
    return str(jpype.JClass("java.lang.System").getProperty("java.version"))


def _enter(sentence: str, parser: Any, nar: Any) -> Any:
    # `addInput` would also take the text, but would obey a line such as `*save=FILE`.
    try:
        task = parser.parseTask(sentence)
    except jpype.JException as error:
        raise InputError(f"OpenNARS cannot read {sentence}: {error.getMessage()}") from None
    nar.addInput(task, nar)
    return task


def _truth(sentence: Any) -> Truth:
    return Truth(float(sentence.truth.getFrequency()), float(sentence.truth.getConfidence()))


def _evidence(answer: Any, told: Sequence[str], judgments: Sequence[Any]) -> str:
    """OpenNARS keeps no tree of an answer's steps, only the inputs that it rests on."""
    if answer is None:
        return ""
    base = list(answer.stamp.evidentialBase)
    used = (
        sentence
        for sentence, task in zip(told, judgments, strict=True)
        if task.sentence.stamp.evidentialBase[0] in base
    )
    return "\n  ".join([f"{answer.term}. {_truth(answer)} rests on:", *used])
