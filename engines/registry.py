"""From a spec to an engine: the built-in ones, installed ones, and the user's files."""

import pickle
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

from engines.base import Engine, Traits
from engines.options import Option, options_of, read_options, spell
from engines.python import Function, load_from_file, load_from_module, source_file
from engines.secrets import masked, masked_value
from engines.spec import COMMAND, Spec
from scenarios.errors import InputError, suggestion
from scenarios.game import MAX_SOLVED_CELLS, Game

ENTRY_POINTS = "noughts.engines"

DEFAULT = {
    "random": "engines.baselines:Random",
    "rules": "engines.baselines:Rules",
    "prolog": "engines.prolog.engine:Prolog",
    "prolog-safe": "engines.prolog.engine:PrologSafe",
    "nars-v1": "engines.nars.engine:NarsV1",
    "nars-v2": "engines.nars.engine:NarsV2",
    "nars-tactics": "engines.nars.engine:NarsTactics",
    "nengo-full": "engines.spiking.engine:NengoFull",
    "nengo-pe": "engines.spiking.engine:NengoPE",
    "nengo-race": "engines.spiking.engine:NengoRace",
}
BUILT_IN = DEFAULT | {
    "prolog-deepening": "engines.prolog.engine:PrologDeepening",
    "deepening": "engines.deepening:Deepening",
    "greedy": "engines.greedy:Greedy",
    "lookahead": "engines.lookahead:Lookahead",
    "nengo-learner": "engines.spiking.engine:NengoLearner",
    "llm": "engines.llm.engine:LanguageModel",
    "nars-learner": "engines.nars.learner:NarsLearner",
    "opennars-v1": "engines.nars.opennars.engine:OpenNarsV1",
    "opennars-v2": "engines.nars.opennars.engine:OpenNarsV2",
    "openspiel-alphabeta": "engines.openspiel:AlphaBeta",
    "openspiel-mcts": "engines.openspiel:Mcts",
}
_AGENTS = {
    "connectx": "engines.agents:ConnectX",
    "pettingzoo": "engines.agents:PettingZoo",
    "openspiel": "engines.openspiel:Bot",
}
_NARSESE_FILE = {
    "builtin": "engines.nars.engine:NarsFile",
    "opennars": "engines.nars.opennars.engine:OpenNarsFile",
}
_REASONER = Option("reasoner", Literal["builtin", "opennars"], "builtin")
_EXAMPLES = Option("examples", int | None, None)


@dataclass(frozen=True)
class Loaded:
    """An engine that is not yet set up, with what identifies it in a stored run."""

    engine: Engine
    summary: str  # the first line of its docstring
    options: Mapping[str, Option]
    values: Mapping[str, str]  # of every option, defaults included, with secrets masked
    examples: int | None  # how many the harness is to give to `fit`; None if it is not called
    files: Sequence[Path]  # its source and rule files
    digests: frozenset[str]  # of their contents, so that it is the same wherever the files lie

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.digests)

    @property
    def has_changed(self) -> bool:
        """Whether any of its files has, since it was loaded."""
        return not all(file.is_file() and _digest(file) in self.digests for file in self.files)


def default_engines(game: Game) -> list[str]:
    """The engines of a run that names none."""
    names = list(DEFAULT)
    if game.size > MAX_SOLVED_CELLS:  # too large for a search that answers only when it is done
        names[names.index("prolog")] = "prolog-deepening"
        names.remove("prolog-safe")
    return names


def installed() -> dict[str, str]:
    """Every engine that has a name, with where it is defined. A built-in name cannot be taken."""
    from importlib.metadata import entry_points

    others = {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}
    return BUILT_IN | {name: others[name] for name in sorted(others.keys() - BUILT_IN.keys())}


def load(spec: Spec) -> Loaded:
    """Make the engine that a spec names. This imports the user's code, so call it in a worker."""
    source, arguments, files = _find(spec)
    build, own_options = _factory(spec, source, arguments)
    options = own_options | ({"reasoner": _REASONER} if _is_narsese(spec) else {})
    given = spec.options
    count = None if _EXAMPLES.name in options else given.pop(_EXAMPLES.name, None)
    try:
        values = read_options(options, given)
        engine = build(**{name: values[name] for name in values.keys() & own_options.keys()})
        examples = None if count is None else _examples(count, engine)
    except ValueError as error:
        named = str(error).startswith(spec.target)
        raise InputError(str(error) if named else f"{spec}: {error}") from None
    if not isinstance(engine.traits, Traits):
        raise InputError(
            f"{spec}: traits must be a noughts.Traits, not a {type(engine.traits).__name__}. "
            "If the attribute means something else, rename it."
        )
    spelled = {name: spell(values.get(name, option.default)) for name, option in options.items()}
    if _learns(engine):
        options.setdefault(_EXAMPLES.name, _EXAMPLES)
    files = list({*files, *sources_of(engine)})
    digests = set(map(_digest, files))
    if spec.pickled is not None:
        # cloudpickle tags each class with a random 32-digit string, which is no part of the code.
        digests.add(sha256(re.sub(rb"\x8c [0-9a-f]{32}", b"", spec.pickled)).hexdigest())
    return Loaded(
        engine,
        summary=(source.__doc__ or "").strip().partition("\n")[0],
        options=options,
        values={name: masked_value(name, value) for name, value in spelled.items()},
        examples=examples,
        files=[file.absolute() for file in files],
        digests=frozenset(digests),
    )


def fingerprint_of(digests: Iterable[str]) -> str:
    """One hash for all of an engine's source and rule files."""
    return sha256(bytes.fromhex("".join(sorted(digests)))).hexdigest()


def sources_of(engine: Engine) -> list[Path]:
    """The files that an engine names as its own. A class from a notebook has none."""
    has_file = isinstance(engine, Function) or source_file(type(engine))
    return [file for path in engine.sources() for file in _files(Path(path))] if has_file else []


def _is_narsese(spec: Spec) -> bool:
    return spec.pickled is None and not spec.is_command and spec.target.lower().endswith(".nal")


def _find(spec: Spec) -> tuple[Any, tuple[Any, ...], list[Path]]:
    """The class or function, its fixed arguments, and the user's files that loading it read."""
    target = spec.target
    if spec.pickled is not None:
        return pickle.loads(spec.pickled), (), []
    if spec.is_command:
        return resolve_name("engines.command:Command"), (target.removeprefix(COMMAND),), []
    library, _, place = target.partition(":")
    if library in _AGENTS and place:
        path, name = place.rsplit(":", 1) if re.search(r":\w*$", place) else (place, None)
        return resolve_name(_AGENTS[library]), (_existing(path), name), []
    if match := re.fullmatch(r"(.+\.py)(?::(\w*))?", target):
        source, files = load_from_file(_existing(match[1]), match[2])
        return source, (), files
    if spec.is_module:
        source, files = load_from_module(*target.split(":"))
        return source, (), files
    if target.lower().endswith(".pl"):
        return resolve_name("engines.prolog.engine:PrologFile"), (_existing(target),), []
    if _is_narsese(spec):
        reasoner = _REASONER.read(spec.options.get("reasoner", _REASONER.default))
        return resolve_name(_NARSESE_FILE[reasoner]), (_existing(target),), []
    names = BUILT_IN if target in BUILT_IN else installed()
    if target in names:
        return resolve_name(names[target]), (), []
    name, comma, rest = target.partition(",")
    if comma and (name in names or Path(name.partition(":")[0]).is_file()):
        raise InputError(f'{spec}: "{rest}" is no option. Write {name},KEY=VALUE.')
    raise InputError(
        f'Unknown engine "{masked(target)}".{suggestion(target, names)} '
        "`noughts engines` lists them all."
    )


def _factory(
    spec: Spec, source: Any, arguments: tuple[Any, ...]
) -> tuple[Callable[..., Engine], dict[str, Option]]:
    if isinstance(source, Engine):
        return lambda: source, {}
    if isinstance(source, type):
        if not issubclass(source, Engine):  # whatever it lacks, it gets from the interface
            source = type(source.__name__, (source, Engine), {"__module__": source.__module__})
        if missing := sorted(source.__abstractmethods__):
            raise InputError(f"{spec}: the class must define {', '.join(missing)}.")
        return partial(source, *arguments), options_of(source, skip=len(arguments))
    if not callable(source):
        raise InputError(f"{spec} is neither a function nor an engine class.")
    options = options_of(source, skip=1)
    takes_seed = options.pop("seed", None) is not None
    return lambda **values: Function(source, values, takes_seed), options


def _existing(text: str) -> Path:
    path = Path(text).expanduser()
    if not path.is_file():
        raise InputError(f'There is no engine file "{text}".')
    return path


def _learns(engine: Engine) -> bool:
    return callable(getattr(engine, "fit", None))


def _examples(text: str, engine: Engine) -> int | None:
    if not _learns(engine):
        raise InputError("it cannot learn from examples, as it has no method fit(examples).")
    count: int | None = _EXAMPLES.read(text)
    if count is not None and count < 0:
        raise InputError(f"examples must be at least 0, not {count}.")
    return count


def _digest(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in path.iterdir():
        if child.name != "__pycache__" and not child.name.startswith("."):
            yield from _files(child)
