"""Terms, always in reduced form and canonical order.

atom      a word, such as `bird`
variable  independent `$x`, dependent `#x`, or query `?x`
compound  a connector and its components, such as `(&,bird,swimmer)` or the set `{a,b}`
statement a compound whose connector is a copula, such as `<robin --> bird>`
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

INDEPENDENT, DEPENDENT, QUERY = "$", "#", "?"
VARIABLES = frozenset({INDEPENDENT, DEPENDENT, QUERY})

INHERITANCE, SIMILARITY, IMPLICATION, EQUIVALENCE = "-->", "<->", "==>", "<=>"
COPULAS = frozenset({INHERITANCE, SIMILARITY, IMPLICATION, EQUIVALENCE})
SYMMETRIC = frozenset({SIMILARITY, EQUIVALENCE})
CONDITIONAL = frozenset({IMPLICATION, EQUIVALENCE})

CONJUNCTION, DISJUNCTION, NEGATION, PRODUCT = "&&", "||", "--", "*"
IMAGES = frozenset({"/", "\\"})
DIFFERENCES = frozenset({"-", "~"})
SETS = {"{": "}", "[": "]"}
ASSOCIATIVE = frozenset({CONJUNCTION, DISJUNCTION, "&", "|"})
COMMUTATIVE = SYMMETRIC | ASSOCIATIVE | frozenset(SETS)
CONNECTORS = ASSOCIATIVE | IMAGES | DIFFERENCES | {NEGATION, PRODUCT}

# What a connector does to the members of sets of one kind.
_SET_ALGEBRA: "dict[tuple[str, str], Callable[..., set[Term]]]" = {
    ("|", "{"): set.union,
    ("&", "{"): set.intersection,
    ("-", "{"): set.difference,
    ("&", "["): set.union,
    ("|", "["): set.intersection,
    ("~", "["): set.difference,
}
_REDUCIBLE = ASSOCIATIVE | DIFFERENCES | {NEGATION}


class Term(str):
    """A term is its canonical text, with its structure attached.

    So terms hash, compare and sort at the speed of strings, and never by their address.
    Build them with `atom`, `variable` and `compound`.
    """

    __slots__ = ("args", "op", "size", "variables")

    op: str  # the connector, copula or kind of variable; empty for an atom
    args: "tuple[Term, ...]"
    size: int  # the number of atoms, variables and connectors
    variables: "tuple[Term, ...]"  # each once, from left to right


def atom(name: str) -> Term:
    term = Term(name)
    term.op, term.args, term.size, term.variables = "", (), 1, ()
    return term


@lru_cache(maxsize=2**10)
def variable(kind: str, name: object) -> Term:
    term = Term(f"{kind}{name}")
    term.op, term.args, term.size, term.variables = kind, (), 1, (term,)
    return term


PLACEHOLDER = atom("_")
ANYTHING = variable(QUERY, "")


@lru_cache(maxsize=2**14)
def compound(op: str, *given: Term) -> Term:
    """The simplest term that means `op` applied to the components. Recent terms are interned."""
    args: Sequence[Term] = given
    if op in _REDUCIBLE:
        if op in ASSOCIATIVE:
            args = sorted({part for arg in args for part in components(arg, op)})
        if simpler := _reduced(op, args):
            return simpler
    elif op in COMMUTATIVE and len(args) > 1:
        args = sorted(args if op in SYMMETRIC else set(args))

    if op in COPULAS:
        term = Term(f"<{args[0]} {op} {args[1]}>")
    elif op in SETS:
        term = Term(op + ",".join(args) + SETS[op])
    else:
        term = Term(f"({op},{','.join(args)})")
    size = 1
    variables: tuple[Term, ...] = ()
    for arg in args:
        size += arg.size
        if not variables:
            variables = arg.variables
        elif arg.variables:
            variables = tuple(dict.fromkeys(variables + arg.variables))
    term.op, term.args, term.size, term.variables = op, tuple(args), size, variables
    return term


def _reduced(op: str, args: Sequence[Term]) -> Term | None:
    """A term without `op` that means the same, if there is one."""
    first = args[0]
    if op == NEGATION:
        return first.args[0] if first.op == NEGATION else None
    if len(args) == 1:
        return first
    combine = _SET_ALGEBRA.get((op, first.op))
    if combine and all(arg.op == first.op and not arg.variables for arg in args):
        members = combine(*(set(arg.args) for arg in args))
        return compound(first.op, *sorted(members)) if members else None
    return None


def components(term: Term, op: str = CONJUNCTION) -> tuple[Term, ...]:
    """What `op` joins to make `term`: just `term` itself if it has another connector."""
    return term.args if term.op == op else (term,)


def subterms(term: Term) -> Iterator[Term]:
    """`term` itself and all its parts, from left to right."""
    yield term
    for arg in term.args:
        yield from subterms(arg)


@lru_cache(maxsize=2**12)
def is_vacuous(term: Term) -> bool:
    """Whether some part of `term` is true or empty by its form alone, or is malformed."""
    op, args = term.op, term.args
    if op in COPULAS:
        left, right = args
        if _is_part(left, right) or _is_part(right, left):
            return True
        if op in CONDITIONAL and _is_circular(left, right):
            return True
    elif op in DIFFERENCES and (_is_part(args[0], args[1]) or _is_part(args[1], args[0])):
        return True
    elif args and (op, args[0].op) in _SET_ALGEBRA and args[0].op == args[-1].op:
        return not term.variables  # sets that `compound` could not combine: nothing is left
    return any(is_vacuous(arg) for arg in args if arg.args)


def forget_terms() -> None:
    """Empty the caches of this module, so that what follows gains nothing from earlier work."""
    for function in (variable, compound, is_vacuous):
        function.cache_clear()


def _is_part(part: Term, whole: Term) -> bool:
    if part == whole or (part in whole.args and whole.op not in IMAGES):
        return True
    nests = whole.op == part.op and (whole.op in ASSOCIATIVE or whole.op in SETS)
    return nests and set(part.args) <= set(whole.args)


def _is_circular(left: Term, right: Term) -> bool:
    if left.op in CONDITIONAL or right.op in CONDITIONAL:
        return True
    return not set(components(left)).isdisjoint(components(right))
