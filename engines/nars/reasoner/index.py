"""Finding the stored terms that may unify with a given one."""

from __future__ import annotations

from typing import Generic, TypeVar

from engines.nars.reasoner.terms import COMMUTATIVE, SYMMETRIC, VARIABLES, Term

Item = TypeVar("Item")


class _Node:
    """One place in a term. Sets of items are integers, with a bit for each item."""

    __slots__ = ("atoms", "compounds", "variables")

    def __init__(self) -> None:
        self.variables = 0  # the items that have a variable here
        self.atoms: dict[Term, int] = {}  # the items that have each atom here
        self.compounds: dict[tuple[str, int], list[_Node]] = {}  # the places within each compound


class Index(Generic[Item]):
    """A path index. It may return too much, but never too little."""

    def __init__(self) -> None:
        self._root = _Node()
        self._items: list[Item] = []
        self._present = 0

    def __len__(self) -> int:
        """How many items were ever added."""
        return len(self._items)

    def add(self, item: Item, *keys: Term) -> int:
        """File `item` under each key, and return its number."""
        number = len(self._items)
        self._items.append(item)
        self._present |= 1 << number
        for key in keys:
            _insert(self._root, key, 1 << number)
        return number

    def remove(self, number: int) -> None:
        self._present &= ~(1 << number)

    def find(self, *queries: Term) -> list[Item]:
        """The items with a key that may unify with one of the queries, oldest first."""
        found = 0
        for query in queries:
            found |= _lookup(self._root, query, self._present)
        items = []
        while found:
            lowest = found & -found
            items.append(self._items[lowest.bit_length() - 1])
            found ^= lowest
        return items


def _width(term: Term) -> int:
    """The number of places in a compound. The components of an unordered one share one."""
    return 1 if term.op in _UNORDERED else len(term.args)


_UNORDERED = COMMUTATIVE - SYMMETRIC


def _insert(node: _Node, term: Term, bit: int) -> None:
    if not term.op:
        node.atoms[term] = node.atoms.get(term, 0) | bit
    elif not term.args:
        node.variables |= bit
    else:
        width = _width(term)
        places = node.compounds.get((term.op, width))
        if places is None:
            places = node.compounds[term.op, width] = [_Node() for _ in range(width)]
        for n, arg in enumerate(term.args):
            _insert(places[n % width], arg, bit)


def _lookup(node: _Node, term: Term, among: int) -> int:
    op = term.op
    if not op:
        return among & (node.variables | node.atoms.get(term, 0))
    if op in VARIABLES:
        return among
    width = _width(term)
    places = node.compounds.get((op, width))
    if places is None:
        return among & node.variables
    found = among
    for n, arg in enumerate(term.args):
        found = _lookup(places[n % width], arg, found)
        if not found:
            break
    if op in SYMMETRIC:
        found |= _lookup(places[1], term.args[0], _lookup(places[0], term.args[1], among))
    return found | (among & node.variables)
