"""Games: a grid, its lines, which moves are legal, and whether holding a line wins or loses.

cell      a number from 0, row by row from the top left
line      `k` cells; the game ends when one side holds them all
gravity   the rule that a mark lands on the lowest free cell of its column; the move is that cell
mask      a set of cells as an integer, with bit n set for cell n
symmetry  a rotation or reflection, as the cell that each cell takes its mark from
"""

import os
import tomllib
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from scenarios.errors import InputError, shortened, suggestion
from scenarios.text import read_text

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_CELLS = 64  # a mask fits one machine word
MAX_SOLVED_CELLS = 16  # to solve a game whole takes a byte for each of 3**cells boards
MAX_LINES = 1000

_FILES = {path.stem: path for path in sorted(Path(__file__).with_name("games").glob("*.toml"))}
_KEYS = ("rows", "columns", "lines", "layers", "misere", "gravity")  # of a game's file
_RULES = {"misere": "misere", "misère": "misere", "gravity": "gravity"}  # by how each is spelt
_CONNECT_FOUR = "6,7,4,gravity"

NAMED_GAMES = ("connect4", *_FILES)

Line = tuple[int, ...]
Symmetry = tuple[int, ...]
Masks = TypeVar("Masks", int, "NDArray[Any]")  # one mask, or an array of them


class _StraightLines(tuple[Line, ...]):
    """Lines that follow from the grid, and so are worked out again if `replace` changes it."""


@dataclass(frozen=True, init=False, repr=False)
class Game:
    """Two sides take turns to mark a cell. The first to hold a line wins or, in misère, loses.

    Without `lines`, they are the straight runs of `k` cells. Games are equal if their rules are.
    """

    rows: int
    columns: int
    k: int
    lines: tuple[Line, ...] = field(hash=False, kw_only=True)
    misere: bool = field(kw_only=True)
    gravity: bool = field(kw_only=True)
    layers: int = field(compare=False, kw_only=True)  # equal bands of rows, which are drawn apart
    name: str = field(compare=False, kw_only=True)  # shown if its lines are not straight

    def __init__(
        self,
        rows: int = 3,
        columns: int = 3,
        k: int = 3,
        *,
        lines: Iterable[Iterable[int]] | None = None,
        misere: bool = False,
        gravity: bool = False,
        layers: int = 1,
        name: str = "",
    ) -> None:
        _require_grid(rows, columns, k, layers)
        straight = _straight_lines(rows, columns, k)
        if lines is None or isinstance(lines, _StraightLines):
            own = sorted(straight)
        else:
            own = _checked_lines(lines, rows * columns, k)
        if not own:
            raise InputError(
                f"Game {rows},{columns},{k} cannot be won: a line of {k} does not fit."
            )
        held = straight if own == sorted(straight) else tuple(own)
        vars(self).update(rows=rows, columns=columns, k=k, lines=held)
        vars(self).update(misere=misere, gravity=gravity, layers=layers, name=name)
        if gravity and not self.has_straight_lines:
            raise InputError(
                "Gravity needs straight lines, and this game has lines of its own. "
                "Write ROWS,COLUMNS,K,gravity, as in 5,6,4,gravity."
            )
        if misere and self.size > MAX_SOLVED_CELLS:
            raise InputError(
                f"Game {self} has {self.size} cells, and misère can be solved on at most "
                f"{MAX_SOLVED_CELLS}. Choose a smaller game, such as 4,4,4,misere or cubes,misere."
            )

    @classmethod
    def parse(cls, text: str) -> "Game":
        """`5,5,4`, a named game or `mine.toml`, which `,gravity` and `,misere` may follow."""
        parts = text.split(",")
        rules: dict[str, Any] = {}
        while len(parts) > 1 and (rule := _RULES.get(parts[-1].strip().lower())):
            rules[rule] = True
            parts.pop()
        base = ",".join(parts).strip()
        if base == "connect4":
            game = cls.parse(_CONNECT_FOUR)
        elif base in _FILES:
            game = _read_game(_FILES[base], base)
        elif base.lower().endswith(".toml"):
            game = _read_game(Path(os.path.expanduser(base)), Path(base).name)  # noqa: PTH111
        else:
            try:
                rows, columns, k = map(int, parts)
            except ValueError:
                raise InputError(
                    f'"{shortened(text)}" is not a game.{suggestion(base, NAMED_GAMES)} Write '
                    f"ROWS,COLUMNS,K, as in 3,3,3; or {', '.join(NAMED_GAMES)}; or FILE.toml. Add "
                    ",gravity to make marks drop, or ,misere to make a line lose."
                ) from None
            game = cls(rows, columns, k)
        return replace(game, **rules) if rules else game

    def __str__(self) -> str:
        if self.has_straight_lines:
            name = f"{self.rows},{self.columns},{self.k}{',gravity' if self.gravity else ''}"
            name = "connect4" if name == _CONNECT_FOUR else name
        else:
            name = self.name or f"lines-{zlib.crc32(repr(self.lines).encode()):08x}"
        return f"{name},misere" if self.misere else name

    def __repr__(self) -> str:
        return f"Game({', '.join(f'{key}={value!r}' for key, value in self.definition.items())})"

    @property
    def definition(self) -> dict[str, Any]:
        """The keywords that make this game again, without those that are at their defaults."""
        own = {} if self.has_straight_lines else {"lines": self.lines, "name": self.name}
        layers = {"layers": self.layers} if self.layers > 1 else {}
        rules = {rule: True for rule in ("misere", "gravity") if getattr(self, rule)}
        return {"rows": self.rows, "columns": self.columns, "k": self.k, **own, **layers, **rules}

    @cached_property
    def size(self) -> int:
        """The number of cells."""
        return self.rows * self.columns

    @property
    def has_straight_lines(self) -> bool:
        """Whether its lines are the straight runs of `k` cells, and no others."""
        return isinstance(self.lines, _StraightLines)

    @property
    def line_value(self) -> int:
        """What holding a line is worth to the side that holds it: 1 for a win, −1 for a loss."""
        return -1 if self.misere else 1

    def legal(self, occupied: Masks) -> Masks:
        """The cells on which a mark may be put, if no line is held yet."""
        free: Any = ~occupied & ((1 << self.size) - 1)
        return cast("Masks", free & ~(free >> self.columns) if self.gravity else free)

    @property
    def rule(self) -> str:
        """The rules in one line, to stand beside a board."""
        goal = f"get {self.k} in a row"
        if not self.has_straight_lines:
            goal = f"hold all {self.k} cells of one of the game's lines"
        drop = "A mark drops to the lowest free cell of its column. " if self.gravity else ""
        return f"{drop}The first to {goal} {'loses' if self.misere else 'wins'}."

    def move_name(self, cell: int) -> str:
        """What people call a move: its cell or, under gravity, its column from 1."""
        return str(cell % self.columns + 1 if self.gravity else cell)

    def depth_name(self, depth: int) -> str:
        """What a position of this depth asks for, such as "a fork"; or "" if that has no name."""
        if self.misere:
            return {0: "no move is wrong", 1: "a line to keep out of"}.get(depth, "")
        names = {0: "no move is wrong", 1: "a win on the spot", 2: "a block", 3: "a fork"}
        if self.gravity:
            names[2] += ", or a column to keep out of"
            names[3] += ", or another move that leaves no safe reply"
        return names.get(depth, "")

    @cached_property
    def line_masks(self) -> tuple[int, ...]:
        """The lines as masks."""
        return tuple(map(mask_of, self.lines))

    @cached_property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """The rotations and reflections of the grid that keep its rules, the identity first."""
        grid = [tuple(range(r * self.columns, (r + 1) * self.columns)) for r in range(self.rows)]
        grids = [grid, list(zip(*grid, strict=True))] if self.rows == self.columns else [grid]
        images = dict.fromkeys(
            tuple(cell for row in image[::down] for cell in row[::across])
            for image in grids
            for down in (1, -1)
            for across in (1, -1)
        )
        lines = set(self.line_masks)
        return tuple(
            image
            for image in images
            if {mask_of(image[cell] for cell in line) for line in self.lines} == lines
            and (not self.gravity or all(image[cell] in row for row in grid for cell in row))
        )


def mask_of(cells: Iterable[int]) -> int:
    return sum(1 << cell for cell in cells)


def cells_of(mask: int) -> list[int]:
    return [cell for cell in range(mask.bit_length()) if mask >> cell & 1]


def _require_grid(rows: int, columns: int, k: int, layers: int) -> None:
    for name, number in {"rows": rows, "columns": columns, "k": k, "layers": layers}.items():
        if abs(number) > MAX_CELLS:  # it may be too long to print
            raise InputError(f"The game's {name} is out of range. The limit is {MAX_CELLS} cells.")
    if min(rows, columns) < 1 or k < 2:
        raise InputError(
            f"Game {rows},{columns},{k} needs a row, a column and a line of at least 2."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"Game {rows},{columns},{k} has {rows * columns} cells. The limit is {MAX_CELLS}."
        )
    if layers < 1 or rows % layers:
        raise InputError(f"{rows} rows cannot be split into {layers} equal layers.")


def _straight_lines(rows: int, columns: int, k: int) -> _StraightLines:
    """Along rows, then down columns, then the two diagonal directions."""
    return _StraightLines(
        tuple((row + i * down) * columns + column + i * across for i in range(k))
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
        for row in range(rows)
        for column in range(columns)
        if row + (k - 1) * down < rows and 0 <= column + (k - 1) * across < columns
    )


def _checked_lines(lines: Iterable[Iterable[int]], size: int, k: int) -> list[Line]:
    """In order, and each once."""
    given = [list(line) for line in lines]
    if not 0 < len(given) <= MAX_LINES:
        raise InputError(f"A game needs from 1 to {MAX_LINES:,} lines, not {len(given):,}.")
    for line in given:
        shown = shortened(str(line))
        if len(line) != k:
            raise InputError(f"The line {shown} has {len(line)} cells. Every line needs {k}.")
        if strays := [cell for cell in line if cell not in range(size)]:
            raise InputError(
                f"The line {shown} has cell {shortened(repr(strays[0]))}, which is off the grid: "
                f"cells count from 0 to {size - 1}."
            )
        if len(set(line)) < k:
            raise InputError(f"The line {shown} has a cell twice.")
    return sorted({tuple(sorted(map(int, line))) for line in given})


def _read_game(path: Path, name: str) -> Game:
    # The game's own files need no decoding, and so no slow import.
    text = path.read_text("utf-8") if name in _FILES else read_text(path)
    try:
        fields = tomllib.loads(text)
        _require_fields(fields)
        return Game(k=len(fields["lines"][0]), name=name, **fields)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except ValueError:  # Python neither reads nor writes a number of thousands of digits
        raise InputError(f"{path} has a number that is far too long for a game.") from None


def _require_fields(fields: Mapping[str, Any]) -> None:
    for key in fields.keys() - _KEYS:
        raise InputError(
            f'"{shortened(key)}" is no part of a game.{suggestion(key, _KEYS)} '
            f"It has {', '.join(_KEYS)}."
        )
    for key, default in (("rows", None), ("columns", None), ("layers", 1)):
        if type(fields.get(key, default)) is not int:
            raise InputError(f"It needs a whole number of {key}, as in: {key} = 3")
    lines = fields.get("lines")
    if not lines:
        raise InputError("It has no lines. List them, as in: lines = [[0, 1, 2], [3, 4, 5]]")
    if not isinstance(lines, list) or not all(map(_is_list_of_cells, lines)):
        raise InputError("Each line must be a list of cells, as in: lines = [[0, 1, 2], [3, 4, 5]]")
    for key in ("misere", "gravity"):
        if not isinstance(fields.get(key, False), bool):
            raise InputError(f"{key} must be true or false.")


def _is_list_of_cells(line: object) -> bool:
    return isinstance(line, list) and all(type(cell) is int for cell in line)


STANDARD = Game()
