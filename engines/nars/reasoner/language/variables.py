"""Unification, substitution and the naming of variables."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence

from engines.nars.reasoner.language import terms
from engines.nars.reasoner.language.terms import (
    COMMUTATIVE,
    DEPENDENT,
    INDEPENDENT,
    QUERY,
    Term,
    compound,
    variable,
)

Substitution = Mapping[Term, Term]
Pairing = tuple[Substitution, tuple[Term, ...]]  # a unifier, and the terms left without a partner

MAX_PAIRINGS = 128  # of unordered components, kept at once; their number can grow factorially
MAX_COMPARED = 64  # variables of one term, by `canonical`, whose time grows as their cube
_SCOPE = re.compile(f"{terms.IMPLICATION}|{terms.EQUIVALENCE}|{terms.CONJUNCTION}")
_NAME = re.compile(r"(?<=[$#?])[\w']+")


def unify(a: Term, b: Term, known: Substitution, fixed: Container[Term] = ()) -> list[Substitution]:
    """The extensions of `known` that make `a` and `b` equal without binding `fixed` variables."""
    if not (a.args and b.args):
        while a in known:
            a = known[a]
        while b in known:
            b = known[b]
        if a != b and (a.op in terms.VARIABLES or b.op in terms.VARIABLES):
            return _bind(a, b, known, fixed)
    if a == b:
        return [known]
    if a.op != b.op or len(a.args) != len(b.args) or not (a.variables or b.variables):
        return []
    if len(a.args) == 1:
        return unify(a.args[0], b.args[0], known, fixed)
    if a.op in COMMUTATIVE:
        return [found for found, _ in pair_off(a.args, b.args, known, fixed)]
    return _unify_in_order(a.args, b.args, known, fixed)


def _unify_in_order(
    xs: Sequence[Term], ys: Sequence[Term], known: Substitution, fixed: Container[Term]
) -> list[Substitution]:
    found = [known]
    n = len(xs)
    while n and found:  # from the right, where a statement names its relation
        n -= 1
        x, y = xs[n], ys[n]
        if x == y:
            continue
        if len(found) == 1:  # by far the commonest case
            found = unify(x, y, found[0], fixed)
        else:
            found = [more for some in found[:MAX_PAIRINGS] for more in unify(x, y, some, fixed)]
    return found


def _bind(a: Term, b: Term, known: Substitution, fixed: Container[Term]) -> list[Substitution]:
    """Give one of the two, which is a variable, the other as its value. A query variable first."""
    b_is_free = b.op in terms.VARIABLES and b not in fixed
    if a.op not in terms.VARIABLES or (b_is_free and (b.op == QUERY or a in fixed)):
        a, b = b, a
    if a in fixed and not a.op == b.op == DEPENDENT:  # one anonymous term may stand for another
        return []
    if b == terms.PLACEHOLDER or (b.variables and a in substitute(b, known).variables):
        return []
    return [{**known, a: b}]


def pair_off(
    parts: Sequence[Term], whole: tuple[Term, ...], known: Substitution, fixed: Container[Term] = ()
) -> list[Pairing]:
    """The ways to unify each of `parts` with its own member of `whole`, and the members left."""
    ways = [(known, whole)]
    for part in parts:
        ways = [
            (found, left[:n] + left[n + 1 :])
            for some, left in ways[:MAX_PAIRINGS]
            for n, member in enumerate(left)
            for found in unify(member, part, some, fixed)
        ]
    return ways


def substitute(term: Term, known: Substitution) -> Term:
    """`term` with the value of each known variable, which may itself hold known variables."""
    if not term.args:
        return substitute(known[term], known) if term in known else term
    if not term.variables:
        return term
    return compound(term.op, *[substitute(a, known) if a.variables else a for a in term.args])


def _renamed(term: Term, names: Substitution) -> Term:
    """`replaced`, but quicker, for variables alone."""
    if not term.args:
        return names.get(term, term)
    return compound(term.op, *[_renamed(a, names) if a.variables else a for a in term.args])


def apart(term: Term, mark: object = "") -> Term:
    """`term` with variable names that neither Narsese text nor another `mark` can give."""
    if not term.variables:
        return term
    return _renamed(term, {v: variable(v.op, f"{v[1:]}'{mark}") for v in term.variables})


def normalised(term: Term) -> Term:
    """`term` with its variables numbered from 1, in an order that ignores their old names."""
    if not term.variables:
        return term
    order = term.variables if len(term.variables) == 1 else dict.fromkeys(_occurrences(term))
    names = {v: variable(v.op, n) for n, v in enumerate(order, 1)}
    return term if all(old == new for old, new in names.items()) else _renamed(term, names)


def canonical(term: Term) -> Term:
    """`normalised`, and the same under any renaming even if some components look alike.

    This is slower, so it is for input. It sorts the variables into groups by where they occur, and
    splits the groups until each has one member, as one tells whether two graphs are the same.
    """
    if not 1 < len(term.variables) <= MAX_COMPARED:
        return normalised(term)
    groups = [list(term.variables)]
    while True:
        names = {v: variable(v.op, f"{n:04}") for n, group in enumerate(groups) for v in group}
        if len(groups) == len(names):
            return normalised(_renamed(term, names))
        finer = [part for group in groups for part in _split(group, term, names)]
        if len(finer) == len(groups):  # those that are still together can change places
            n = next(n for n, group in enumerate(groups) if len(group) > 1)
            finer[n : n + 1] = groups[n][:1], groups[n][1:]
        groups = finer


def _split(group: list[Term], term: Term, names: Substitution) -> list[list[Term]]:
    """The variables by how `term` looks with each of them marked, the largest group first."""
    parts: dict[str, list[Term]] = {}
    for v in group:
        parts.setdefault(_outline(term, {**names, v: variable(v.op, "~")}), []).append(v)
    order = sorted(parts, key=lambda outline: (len(parts[outline]), outline), reverse=True)
    return [parts[outline] for outline in order]


def _outline(term: Term, names: Substitution) -> str:
    """`_renamed` as text, in which components that come to be equal are not merged."""
    if not (term.variables and term.args):
        return names.get(term, term)
    parts = [_outline(arg, names) for arg in term.args]
    return f"({term.op},{','.join(sorted(parts) if term.op in COMMUTATIVE else parts)})"


def _occurrences(term: Term) -> Iterator[Term]:
    """The variables as they occur, with unordered components sorted as if they had no names."""
    if len(term.variables) <= 1:
        yield from term.variables
        return
    args = list(term.args)
    if term.op in COMMUTATIVE:
        args.sort(key=lambda arg: _NAME.sub("", arg))
    for arg in args:
        yield from _occurrences(arg)


def as_question(term: Term, known: Substitution) -> Term:
    """`term` after substitution, asking for the value of each variable that it does not scope."""
    term = substitute(term, known)
    if not term.variables:
        return term
    free = free_variables(term) if _SCOPE.search(term) else term.variables
    names = {v: variable(QUERY if v in free else v.op, n) for n, v in enumerate(term.variables, 1)}
    return _renamed(term, names)


def free_variables(term: Term) -> set[Term]:
    """The variables that no implication, equivalence or conjunction in `term` gives a meaning."""
    if not term.args:
        return set(term.variables)
    free = {v for arg in term.args if arg.variables for v in free_variables(arg)}
    if term.op == terms.IMPLICATION:
        return free - {v for v in term.args[0].variables if v.op != QUERY}
    if term.op == terms.EQUIVALENCE:
        left, right = term.args
        return free - {v for v in left.variables if v.op == INDEPENDENT and v in right.variables}
    if term.op == terms.CONJUNCTION:
        return {v for v in free if v.op != DEPENDENT}
    return free


def fits(pattern: Term, term: Term, *, fill: bool = False) -> bool:
    """Whether the two differ only in variable names. With `fill`, query variables fit all."""
    if pattern == term or not pattern.variables:
        return pattern == term
    named = [v for v in pattern.variables if not (fill and v.op == QUERY)]
    other = apart(term)
    for found in unify(pattern, other, {}, other.variables):
        pairs = [(v, substitute(v, found)) for v in named]
        # `unify` may merge two dependent variables of `other`, which renaming cannot do.
        targets = {substitute(v, found) for v in other.variables}
        if len({new for _, new in pairs}) < len(named) or len(targets) < len(other.variables):
            continue
        if all(old.op == new.op and new in targets for old, new in pairs):
            return True
    return False


def generalised(term: Term) -> Term | None:
    """The statement with a variable for each argument that both its sides name, if there is any."""
    left, right = (list(_arguments(side)) for side in term.args)
    shared = {name: variable(INDEPENDENT, f"'{name}") for name in left if name in right}
    return replaced(term, shared) if shared else None


def _arguments(term: Term) -> Iterator[Term]:
    """The atoms of `term`, but for those that name a relation."""
    if not term.op and term != terms.PLACEHOLDER:
        yield term
    relational = term.op == terms.INHERITANCE and any(arg.op == terms.PRODUCT for arg in term.args)
    for n, arg in enumerate(term.args):
        if arg.args or not (relational or (term.op in terms.IMAGES and n == 0)):
            yield from _arguments(arg)


def replaced(term: Term, names: Substitution) -> Term:
    """`term` with these atoms and variables exchanged, all at once."""
    if not term.args:
        return names.get(term, term)
    return compound(term.op, *[replaced(arg, names) for arg in term.args])
