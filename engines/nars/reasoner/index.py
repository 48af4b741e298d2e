"""Finding the stored terms that may unify with a given one."""

from collections import defaultdict
from functools import reduce
from operator import or_
from typing import Generic, TypeVar

from engines.nars.reasoner.language.terms import ANYTHING, COMMUTATIVE, INHERITANCE, SYMMETRIC, Term

Item = TypeVar("Item")

_UNORDERED = COMMUTATIVE - SYMMETRIC


class _Node:
    """One place in a term. Sets of items are integers, with a bit for each item."""

    __slots__ = ("atoms", "compounds", "variables")

    def __init__(self) -> None:
        self.variables = 0  # the items that have a variable here
        self.atoms: dict[Term, int] = {}  # the items that have each atom here
        # The places within each kind of compound. Unordered components all share one.
        self.compounds: dict[tuple[str, int], list[_Node]] = {}

    def copy(self) -> "_Node":
        other = _Node()
        other.variables = self.variables
        other.atoms = self.atoms.copy()
        for kind, places in self.compounds.items():
            other.compounds[kind] = [place.copy() for place in places]
        return other


class Index(Generic[Item]):
    """A path index. It may return too much, but never too little.

    A variable in an unordered compound may stand for several components. Those compounds are
    either in the queries or, if `of_patterns`, in the keys.

    Most keys are never looked for. So each waits with those of its relation until a query needs it.
    """

    def __init__(self, *, of_patterns: bool = False) -> None:
        self._of_patterns = of_patterns
        self._root = _Node()
        self._items: list[Item] = []
        self._present = 0
        self._waiting: defaultdict[Term, list[tuple[Term, int]]] = defaultdict(list)  # key and bit
        self._relations: set[Term] = set()  # of all keys, with `ANYTHING` if one may have any

    def copy(self) -> "Index[Item]":
        """An index of the same items, which changes apart from this one."""
        self._file(list(self._waiting))
        other: Index[Item] = Index(of_patterns=self._of_patterns)
        other._root = self._root.copy()
        other._items = self._items.copy()
        other._present = self._present
        other._relations = self._relations.copy()
        return other

    def add(self, item: Item, *keys: Term) -> int:
        """File `item` under each key, and return its number."""
        number = len(self._items)
        self._items.append(item)
        self._present |= 1 << number
        for key in keys:
            if relation := _relation(key):
                self._relations.add(relation)
                self._waiting[relation].append((key, 1 << number))
            else:
                if key.op == INHERITANCE or not key.args:
                    self._relations.add(ANYTHING)
                self._insert(self._root, key, 1 << number)
        return number

    def remove(self, number: int) -> None:
        self._present &= ~(1 << number)

    def find(self, *queries: Term) -> list[Item]:
        """The items with a key that may unify with one of the queries, oldest first."""
        found = 0
        for query in queries:
            if relation := _relation(query):
                if relation in self._waiting:
                    self._file([relation])
                elif relation not in self._relations and ANYTHING not in self._relations:
                    continue
            elif query.op == INHERITANCE or not query.args:
                self._file(list(self._waiting))
            found |= self._lookup(self._root, query, self._present)
        items = []
        while found:
            highest = found.bit_length() - 1
            items.append(self._items[highest])
            found ^= 1 << highest
        return items[::-1]

    def _file(self, relations: list[Term]) -> None:
        for relation in relations:
            for key, bit in self._waiting.pop(relation):
                self._insert(self._root, key, bit)

    def _insert(self, node: _Node, term: Term, bit: int) -> None:
        op, args = term.op, term.args
        if not op:
            node.atoms[term] = node.atoms.get(term, 0) | bit
            return
        if not args:
            node.variables |= bit
            return
        width = 1 if op in _UNORDERED else len(args)
        places = node.compounds.get((op, width))
        if places is None:
            places = node.compounds[op, width] = [_Node() for _ in range(width)]
        if width == len(args):
            for n in range(width):
                self._insert(places[n], args[n], bit)
        elif self._of_patterns:  # whatever fits the pattern has a component that fits this one
            self._insert(places[0], max(args, key=_definiteness), bit)
        else:
            for arg in args:
                self._insert(places[0], arg, bit)

    def _lookup(self, node: _Node, term: Term, among: int) -> int:
        """Those of the items `among` whose key may unify with `term` at this place."""
        op, args = term.op, term.args
        if not op:
            return among & (node.variables | node.atoms.get(term, 0))
        if not args:  # a variable
            return among
        is_unordered = op in _UNORDERED
        places = node.compounds.get((op, 1 if is_unordered else len(args)))
        if places is None:
            return among & node.variables
        if len(args) == 1:
            (place,), (only,) = places, args
            if only.op:
                found = self._lookup(place, only, among)
            else:  # as in `{a}`, which is so common that the call would show
                found = among & (place.variables | place.atoms.get(only, 0))
        elif is_unordered:
            found = self._lookup_unordered(places[0], args, among)
        else:
            found, n = among, len(args)
            while n and found:  # from the right, where a statement names its relation
                n -= 1
                found = self._lookup(places[n], args[n], found)
            if op in SYMMETRIC:
                swapped = self._lookup(places[0], args[1], among)
                found |= self._lookup(places[1], args[0], swapped)
        return found | (among & node.variables)

    def _lookup_unordered(self, place: _Node, args: tuple[Term, ...], among: int) -> int:
        """A pattern is filed under one component, which any may fit. Other keys must fit all."""
        if self._of_patterns:
            return reduce(or_, (self._lookup(place, arg, among) for arg in args))
        for arg in args:
            among = self._lookup(place, arg, among)
        return among


def _relation(term: Term) -> Term | None:
    """What is to the right of its `-->`, if that is one name, such as `line` or `[empty]`."""
    if term.op == INHERITANCE and (name := term.args[1]).size <= 2 and not name.variables:
        return name
    return None


def _definiteness(term: Term) -> int:
    """Roughly, how many of its parts are not variables."""
    return term.size - len(term.variables)
