"""OpenNARS in this process's Java virtual machine, through JPype."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jpype

from engines.base import Unavailable
from engines.nars.player import Answers
from engines.nars.reasoner.truth import Truth
from scenarios.board import InputError

_JAVA_OPTIONS = (
    # OpenNARS sorts some variables by identity hash, which by default comes from a generator that
    # runs on from board to board. Consecutive hashes give the same order whatever came before.
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:hashCode=3",
    "-XX:+UseSerialGC",  # a worker has one core
    "-Xmx768m",
)
_DEFAULT_SETTINGS = ""  # given the name of no file, OpenNARS reads the settings in its jar
_DEFAULT_SEED = 1


class Machine:
    """One build of OpenNARS. Each has a class loader to itself, as a JVM starts only once."""

    def __init__(self, classpath: tuple[Path, ...]) -> None:
        _start_java()
        file = jpype.JClass("java.io.File")
        urls = [file(str(path)).toURI().toURL() for path in classpath]
        self._loader = jpype.JClass("java.net.URLClassLoader")(urls)
        try:
            self._nar = jpype.JClass("org.opennars.main.Nar", loader=self._loader)
            self._narsese = jpype.JClass("org.opennars.io.Narsese", loader=self._loader)
            self._fresh(0)
        except (jpype.JException, TypeError) as error:
            raise Unavailable(
                f"The classpath does not hold OpenNARS 3.0 with Guava and Commons Lang 3: {error}"
            ) from None

    def versions(self) -> dict[str, str]:
        return {
            "OpenNARS": str(self._nar.VERSION).split("v")[-1],
            "Java": str(jpype.JClass("java.lang.System").getProperty("java.version")),
            "JPype": jpype.__version__,
        }

    def ask(
        self, told: Sequence[str], questions: Sequence[str], cycles: int, seed: int, explain: bool
    ) -> Answers:
        """Put each sentence once to a new reasoner, run it, and take its best answers."""
        nar = self._fresh(seed)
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

    def _fresh(self, seed: int) -> Any:
        # OpenNARS finds its settings through the thread's loader.
        jpype.JClass("java.lang.Thread").currentThread().setContextClassLoader(self._loader)
        nar = self._nar(jpype.JLong(0), _DEFAULT_SETTINGS)
        nar.memory.randomNumber.setSeed((_DEFAULT_SEED + seed) % 2**63)
        return nar


@cache
def machine(classpath: tuple[Path, ...]) -> Machine:
    return Machine(classpath)


def _start_java() -> None:
    if jpype.isJVMStarted():
        return
    try:
        jpype.startJVM(*_JAVA_OPTIONS)
    except (OSError, RuntimeError, ValueError) as error:
        raise Unavailable(f"Java could not start: {error}") from None
    # Each new reasoner prints where its settings came from.
    nowhere = jpype.JClass("java.io.OutputStream").nullOutputStream()
    jpype.JClass("java.lang.System").setOut(jpype.JClass("java.io.PrintStream")(nowhere))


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
