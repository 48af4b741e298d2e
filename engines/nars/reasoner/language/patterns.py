"""Matching and filling in the patterns of `rules.txt`, whose atoms stand for terms."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from engines.nars.reasoner.language import terms
from engines.nars.reasoner.language.terms import Term, compound, subterms, variable

Value = Term | tuple[Term, ...]
Bindings = Mapping[Term, Value]

MAX_MATCHES = 64  # of one pattern in one term
_RUNS = frozenset({"As", "Bs", "Cs", "Ds"})  # letters for any number of neighbouring components
_REMAINDERS = frozenset({"Rest", "More"})  # letters for all the other components, as one term


def letters(pattern: Term) -> tuple[Term, ...]:
    """The atoms of `pattern` that stand for something."""
    return tuple(dict.fromkeys(t for t in subterms(pattern) if not t.op and t != terms.PLACEHOLDER))


def match(pattern: Term, term: Term) -> list[Bindings]:
    """The ways to read `term` as `pattern`. A query variable in `term` fits any part."""
    return list(islice(_match(pattern, term, {}), MAX_MATCHES))


def _match(pattern: Term, term: Term, known: Bindings) -> Iterator[Bindings]:
    if terms.PLACEHOLDER in (pattern, term):
        if pattern == term:
            yield known
    elif not pattern.op:
        yield from _assign(pattern, term, known)
    elif term.op == terms.QUERY or (term.op == pattern.op and not pattern.args):
        yield known
    elif term.op == pattern.op:
        if pattern.op in terms.COMMUTATIVE:
            parts = sorted(pattern.args, key=lambda part: part in _RUNS or part in _REMAINDERS)
            yield from _match_unordered(pattern.op, parts, term.args, known)
        else:
            yield from _match_in_order(pattern.args, term.args, known)


def _assign(letter: Term, value: Value, known: Bindings) -> Iterator[Bindings]:
    """`known` with this value for the letter, unless it has another. A query variable gives way."""
    old = known.get(letter)
    if old is None or (isinstance(old, Term) and old.op == terms.QUERY):
        yield {**known, letter: value}
    elif old == value or (isinstance(value, Term) and value.op == terms.QUERY):
        yield known


def _match_in_order(
    parts: Sequence[Term], args: tuple[Term, ...], known: Bindings
) -> Iterator[Bindings]:
    if not parts:
        if not args:
            yield known
    elif parts[0] in _RUNS:
        shortest = len(args) if len(parts) == 1 else 0  # a last run takes all that is left
        for n in range(shortest, len(args) + 1):
            for found in _assign(parts[0], args[:n], known):
                yield from _match_in_order(parts[1:], args[n:], found)
    elif args:
        for found in _match(parts[0], args[0], known):
            yield from _match_in_order(parts[1:], args[1:], found)


def _match_unordered(
    op: str, parts: Sequence[Term], args: tuple[Term, ...], known: Bindings
) -> Iterator[Bindings]:
    if not parts:
        if not args:
            yield known
    elif parts[0] in _RUNS:
        yield from _assign(parts[0], args, known)
    elif parts[0] in _REMAINDERS and op in terms.ASSOCIATIVE:
        if args:
            yield from _assign(parts[0], compound(op, *args), known)
    else:
        for n, arg in enumerate(args):
            for found in _match(parts[0], arg, known):
                yield from _match_unordered(op, parts[1:], args[:n] + args[n + 1 :], found)


def fill(pattern: Term, known: Bindings) -> Term:
    """`pattern` with its letters replaced. What is not known becomes a query variable."""
    if not pattern.args:
        if pattern.op or pattern == terms.PLACEHOLDER:
            return pattern
        value = known.get(pattern)
        return value if isinstance(value, Term) else variable(terms.QUERY, pattern)
    args: list[Term] = []
    for part in pattern.args:
        if part not in _RUNS:
            args.append(fill(part, known))
        elif isinstance(run := known.get(part), tuple):
            args += run
        else:
            return variable(terms.QUERY, part)
    return compound(pattern.op, *args)
