"""Moves that were made elsewhere, stored as a run."""

import ast
import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from engines.base import Decision, Traits
from engines.llm.decisions import COUNTERS, recorded_decision
from engines.llm.inspect_log import read_log
from engines.llm.replies import ModelReply, NoMove, read_answer, text_of
from engines.spec import Spec
from harness.execution.verdict import judge
from harness.model.outcome import Outcome
from harness.model.run import Header, Identity
from harness.options import ScoreOptions, as_game
from harness.storage import database, decisions
from harness.storage.exports.reader import UNKNOWN_DIGEST, is_export, read_export
from harness.storage.reader import read_run
from harness.storage.stored import Source, StoredEngine, StoredRun
from harness.storage.writer import DecisionRow, Store
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.files.flags import FileFlags
from scenarios.files.reader import Record, read_file
from scenarios.game import Game
from scenarios.suites import Suite

logger = logging.getLogger(__name__)

_Answers = list[tuple[Board, object]]  # each as an engine would return it


class RecordedPlayer(NamedTuple):
    """One player's decisions, ready to be stored. A board may be among them many times."""

    label: str
    fingerprint: str  # a hash of the moves, so that others never take their place
    outcomes: Iterable[tuple[int, str, Outcome]]  # each after its seed and board, by seed
    seeds: int
    traits: Traits
    note: str | None = None  # what it lacks


def store_recorded(options: ScoreOptions, folder: Path, command: str) -> None:
    """Store what a file or a data frame holds. The file may name its game."""
    source = options.file if isinstance(options.file, pd.DataFrame) else Path(options.file)
    game, flags, budget = as_game(options.game), options.file_flags(), options.search_budget
    name = source.name if isinstance(source, Path) else "DataFrame"
    label = Spec(name, given_label=options.label).label if options.label else None
    if isinstance(source, Path) and (export := export_in(source, game, flags)):
        logger.warning(f"{source}: read as an export, with its engines apart.")
        _store_export(export, label, folder, command)
        return
    answers: dict[str | None, _Answers] = defaultdict(list)  # by player
    if isinstance(source, Path) and source.suffix == ".eval":
        log = read_log(source)
        _require_game(source, log.game, game)
        if flags.given:
            raise InputError(f"{flags.given[0]} does not apply to a log of Inspect.")
        game, boards = log.game, [board for board, _ in log.answers]
        label, answers[None] = label or Spec(name, given_label=log.model).label, list(log.answers)
    else:
        game, records, notes = read_file(source, game, flags, budget, parse_reply=_number_in)
        for note in notes:
            logger.warning(note)
        boards = [record.board for record in records]
        for record in records:
            answers[record.player].append((record.board, _answer(record)))
    # The suite is the one that `run --positions` would make, so that engines can be added.
    suite, stored = Suite.of(name, game, boards, budget), _stored_run(folder)
    header, settled = Header.of(suite, stored.header.seed if stored else 0), _boards(suite)
    label, players = label or Spec(name).label, []
    for player, own in answers.items():
        if scored := [(board, answer) for board, answer in own if board.cells in settled]:
            players.append(_judged(f"{label} ({player})" if player else label, scored, header.seed))
    _store(players, header, suite, stored, folder, command)


def export_in(file: Path, game: Game | None, flags: FileFlags) -> Source | None:
    """The export, if the file is one and no flag asks for it to be read as any other file."""
    if replace(flags, move_base=flags.move_base or None).given or not is_export(file):
        return None
    export = read_export(file)
    _require_game(file, export.run.oracle.game, game)
    return export


def _require_game(file: Path, own: Game, given: Game | None) -> None:
    if given not in (None, own):
        raise InputError(f"{file} is of game {own}, not {given}. Leave out --game.")


def _store_export(export: Source, label: str | None, folder: Path, command: str) -> None:
    """Store each engine of an export as it was judged, under its own run's positions and seeds."""
    run = export.run
    for note in (*run.notes, *export.gaps):
        logger.warning(note)
    players = []
    for engine in run.engines:
        if engine.decisions.empty:
            logger.warning(f"{engine.label} is left out, as it has no decisions.")
        elif label is None or len(run.engines) == 1:
            players.append(_exported(label or engine.label, engine, run))
        else:
            players.append(_exported(f"{label} ({engine.label})", engine, run))
    suite, header = decided_suite(run), run.header
    if header.digest == UNKNOWN_DIGEST:
        is_file = header.drawing.kind == "file"
        whole = suite if is_file else Suite.named(header.suite, suite.game, header.seed)
        header = header._replace(digest=whole.digest)
    _store(players, header, suite, _stored_run(folder), folder, command)


def decided_suite(run: StoredRun) -> Suite:
    """The positions on which any engine has a decision, in the order in which they first come."""
    ids = np.concatenate([engine.decisions["id"].unique() for engine in run.engines])
    _, firsts = np.unique(ids, return_index=True)
    return Suite(run.header.suite, run.oracle, ids[np.sort(firsts)])


def _judged(label: str, answers: _Answers, seed: int) -> RecordedPlayer:
    outcomes = ((seed, board.cells, judge(answer, board, seed)) for board, answer in answers)
    is_model = isinstance(answers[0][1], Decision)
    traits = Traits(COUNTERS, deterministic=False) if is_model else Traits()
    return RecordedPlayer(label, sha256(repr(answers).encode()).hexdigest(), outcomes, 1, traits)


def _answer(record: Record) -> object:
    if record.reply is not None:
        return recorded_decision(_text(record.reply), record.board, record.prompt)
    return record.moves if record.unreadable is None else record.unreadable


def _number_in(reply: str, game: Game) -> int | None:
    answer = read_answer(ModelReply(_text(reply)), game)
    return None if isinstance(answer, NoMove) else answer


def _text(reply: str) -> str:
    """A field holds a list of a reply's parts, or of a chat's messages, as JSON or as Python."""
    for parse in (json.loads, ast.literal_eval) if reply.startswith(('["', "['", "[{")) else ():
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return text_of(parse(reply))
    return reply


def _exported(label: str, engine: StoredEngine, run: StoredRun) -> RecordedPlayer:
    header, rows = run.header, engine.decisions
    positions, wanted = rows["id"].nunique(), (engine.header or header).positions
    seeds = max(engine.seeds, int(rows["seed"].max()) - header.seed + 1)
    note = engine.note
    if positions < wanted and header.digest != UNKNOWN_DIGEST:
        note = f"has only {positions:,} of its run's {wanted:,} positions."
    if positions < header.positions and len(rows) < positions * seeds:
        # What is left of its seeds is a list of moves, in which a repeated board has its mean.
        rows, seeds = rows.assign(seed=header.seed), 1

    def outcomes() -> Iterator[tuple[int, str, Outcome]]:
        for seed, board, outcome in decisions.outcomes(rows, run.oracle):
            yield seed, board, outcome._replace(seconds=None)  # they were not timed here

    digest = sha256()
    for seed, board, outcome in outcomes():
        answer = (seed, board, outcome.status.value, outcome.candidates, outcome.weights)
        digest.update(repr(answer).encode())
    traits = Traits(engine.counters, engine.is_deterministic, note=engine.footnote)
    return RecordedPlayer(label, digest.hexdigest(), outcomes(), seeds, traits, note)


def _stored_run(folder: Path) -> StoredRun | None:
    return read_run(folder) if (folder / database.FILE_NAME).is_file() else None


def _boards(suite: Suite) -> set[str]:
    return set(suite.oracle.boards(suite.ids))


def _store(
    players: Sequence[RecordedPlayer],
    header: Header,
    suite: Suite,
    stored: StoredRun | None,
    folder: Path,
    command: str,
) -> None:
    """All is written in one transaction, so recorded moves are never left half stored."""
    if stored and stored.engines and stored.header.positions == len(suite):
        theirs = decided_suite(stored)
        if theirs.game == suite.game and _boards(theirs) == _boards(suite):  # in any order
            header = stored.header._replace(seed=header.seed)
    fingerprints = {each.label: each.fingerprint for each in stored.engines} if stored else {}
    with database.writing(folder) as connection:
        store = Store(connection, folder)
        store.begin(header, suite, command, is_timed=False)
        for player in players:
            label, fingerprint = player.label, player.fingerprint
            is_stored = store.has_decisions(label)
            if is_stored and fingerprints.get(label) != fingerprint:
                raise store.conflict(f"{label} has other moves (--label gives these a new name)")
            engine = store.enrol(label, Identity(label, fingerprint), player.seeds, player.traits)
            for seed, outcomes in groupby(() if is_stored else player.outcomes, key=itemgetter(0)):
                rows = (DecisionRow(n, n, *each[1:]) for n, each in enumerate(outcomes))
                store.add_decisions(engine, seed, rows)
            if player.note:
                store.note(engine, player.note)
        store.commit()
