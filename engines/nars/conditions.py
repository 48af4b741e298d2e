"""Finds the lines of a rule set that cannot mean what they say, as when `[empty]` is `[emtpy]`.

supply     a statement that may come to be believed: a fact, or the conclusion of a rule
condition  a statement that a rule needs, to the left of its `==>`
word       an atom, such as `empty`
form       a statement without regard to which words its subject has

Nothing is derived here. NAL has many ways to reach a statement, so where one of them might serve,
a condition passes. So not every fault is found.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from functools import cache
from itertools import islice

from engines.nars.reasoner.language import terms
from engines.nars.reasoner.language.narsese import Sentence
from engines.nars.reasoner.language.terms import Term, atom, components, compound, subterms
from engines.nars.reasoner.language.variables import apart, canonical, normalised, unify
from engines.nars.rulefile import Origin

MAX_FAULTS = 20  # the search ends there, since each needs a look through all known terms
MISSPELLING = 0.75  # the likeness, from 0 to 1, at which a word is taken for a slip

_ANY_WORD = atom("word")


@dataclass(frozen=True)
class _Conditional:
    """A judgment, taken apart. A fact has no conditions."""

    origin: Origin | None  # None for what a board says
    conditions: tuple[Term, ...]
    conclusions: tuple[Term, ...]
    is_affirmed: bool  # it has frequency 1, and so adds no evidence against its conclusions


def find_faults(
    rules: Sequence[tuple[Origin, Sentence]], of_any_board: Sequence[Sentence]
) -> list[tuple[Origin, str]]:
    """What is wrong, and where. `of_any_board` has all that boards may tell and ask."""
    conditionals = [_take_apart(sentence, origin) for origin, sentence in rules]
    conditionals += [_take_apart(sentence, None) for sentence in of_any_board if sentence.truth]
    questions = [sentence.term for sentence in of_any_board if not sentence.truth]
    # A fault of one kind causes faults of the later kinds, which would only mislead.
    faults = (
        _unsupplied(conditionals) or _circular(conditionals) or _unread(conditionals, questions)
    )
    return [*faults.items(), *_repeated(rules).items()]


class _Supplies:
    """All that the facts and the conclusions of a rule set could make believed."""

    def __init__(self, conditionals: Sequence[_Conditional]) -> None:
        statements = []
        self._examples: dict[Term, Term] = {}  # a supply of each form
        self._linked: set[Term] = set()  # words that a syllogism or a structural rule may move
        for conditional in conditionals:
            for conclusion in conditional.conclusions:
                statement = _without_negation(conclusion)
                statements.append(statement)
                if not _is_simple(statement):
                    self._linked |= _words(statement)
                    continue
                self._examples.setdefault(_form(statement), statement)
        self._spellings = _spellings(statements)

        self._forms: dict[Term | None, list[Term]] = defaultdict(list)  # by predicate
        for form in self._examples:
            self._forms[_predicate_word(form)].append(form)
        for statement in filter(_is_simple, statements):
            if self._has_category_as_subject(statement):  # as in <corner --> good>
                self._linked |= _words(statement)

        self._deniable: set[Term] = set()  # the forms whose frequency may be under 1
        while more := {form for c in conditionals for form in self._denied_by(c)} - self._deniable:
            self._deniable |= more

    def why_not(self, condition: Term) -> str | None:
        """A hint, if nothing supplies the condition."""
        if unknown := _needed_words(condition) - self._spellings.keys():
            nearest = self._spellings[_nearest(min(unknown), self._spellings)]
            return f"The nearest known term is {nearest}."

        statement = _without_negation(condition)
        forms = self._forms_like(statement)
        if forms is None:
            return None
        fitting = _fitting(_form(statement), forms)
        if not fitting:
            examples = [self._examples[form] for form in forms or self._examples]
            return f"The nearest known term is {_nearest(statement, examples)}."
        if condition.op == terms.NEGATION and self._deniable.isdisjoint(fitting):
            return "NARS does not take a statement to be false just because it was not told it."
        return None

    def _forms_like(self, statement: Term) -> list[Term] | None:
        """The supplies with its predicate. None if inference may reach it in other ways."""
        if not _is_simple(statement) or _words(statement) & self._linked:
            return None
        word = _predicate_word(statement)
        if word is None or self._has_category_as_subject(statement):
            return None
        return [*self._forms.get(word, ()), *self._forms.get(None, ())]

    def _denied_by(self, judgment: _Conditional) -> Iterator[Term]:
        """The forms that it may give evidence against. Deduction passes on a premise's doubt."""
        is_sure = judgment.is_affirmed and not any(map(self._may_be_doubted, judgment.conditions))
        for conclusion in judgment.conclusions:
            statement = _without_negation(conclusion)
            if _is_simple(statement) and not (is_sure and statement == conclusion):
                yield _form(statement)

    def _may_be_doubted(self, condition: Term) -> bool:
        statement = _without_negation(condition)
        forms = self._forms_like(statement)
        return forms is None or not self._deniable.isdisjoint(_fitting(_form(statement), forms))

    def _has_category_as_subject(self, statement: Term) -> bool:
        return any(word in self._forms for word in _words(statement.args[0]))


def _unsupplied(conditionals: Sequence[_Conditional]) -> dict[Origin, str]:
    """The first condition of each line that has an unknown word, or a form that no supply has."""
    why_not = cache(_Supplies(conditionals).why_not)
    faults: dict[Origin, str] = {}
    for rule in conditionals:
        for condition in rule.conditions:
            if rule.origin and rule.origin not in faults and (hint := why_not(condition)):
                faults[rule.origin] = f"{_never_applies(condition)} {hint}"
        if len(faults) == MAX_FAULTS:
            break
    return faults


def _circular(conditionals: Sequence[_Conditional]) -> dict[Origin, str]:
    """Rules that need a word which only they, or others that wait for them, conclude."""
    missing = [set().union(*map(_needed_words, rule.conditions)) for rule in conditionals]
    waiting: dict[Term, list[int]] = defaultdict(list)
    for index, words in enumerate(missing):
        for word in words:
            waiting[word].append(index)
    ready = [index for index, words in enumerate(missing) if not words]
    while ready:
        for word in set().union(*map(_words, conditionals[ready.pop()].conclusions)):
            for index in waiting.pop(word, ()):
                missing[index].remove(word)
                if not missing[index]:
                    ready.append(index)

    faults: dict[Origin, str] = {}
    for rule, words in zip(conditionals, missing, strict=True):
        if rule.origin and words:
            condition = next(c for c in rule.conditions if _needed_words(c) & words)
            reason = "The rules that conclude it are waiting for it, or for one another."
            faults.setdefault(rule.origin, f"{_never_applies(condition)} {reason}")
    return faults


def _unread(conditionals: Sequence[_Conditional], questions: Sequence[Term]) -> dict[Origin, str]:
    """Conclusions that nothing reads, where something much like them is read."""
    wanted = {*questions, *(condition for rule in conditionals for condition in rule.conditions)}
    readers = sorted({_without_negation(part) for term in wanted for part in _statements(term)})
    concluded: dict[Term, tuple[Origin, Term]] = {}  # the first conclusion of each form
    linked: set[Term] = set()  # words that may be read by way of other statements
    for rule in conditionals:
        for statement in map(_without_negation, rule.conclusions):
            if rule.origin and rule.conditions and _is_simple(statement):
                concluded.setdefault(_form(statement), (rule.origin, statement))
                linked |= _words(statement.args[0])
            else:
                linked |= _words(statement)
    simple_readers: dict[Term | None, list[Term]] = defaultdict(list)  # by predicate
    for reader in readers:
        if _is_simple(reader):
            simple_readers[_predicate_word(reader)].append(reader)
        linked |= _words(reader.args[0] if _is_simple(reader) else reader)

    spellings = _spellings(readers)
    faults: dict[Origin, str] = {}
    suspects = (
        (origin, statement, word)
        for form, (origin, statement) in concluded.items()
        if (word := _predicate_word(form))
        and word not in linked
        and not _fitting(form, map(_form, [*simple_readers[word], *simple_readers[None]]))
    )
    for origin, statement, word in islice(suspects, MAX_FAULTS):
        if simple_readers[word]:
            nearest = _nearest(statement, simple_readers[word])
        elif get_close_matches(word, spellings, cutoff=MISSPELLING):
            nearest = spellings[_nearest(word, spellings)]
        else:
            continue
        fault = f"no rule or question reads the conclusion {statement}."
        faults.setdefault(origin, f"{fault} The nearest known term is {nearest}.")
    return faults


def _repeated(rules: Sequence[tuple[Origin, Sentence]]) -> dict[Origin, str]:
    """Lines that tell a statement again, which revision takes for more evidence."""
    first: dict[Term, Origin] = {}
    faults: dict[Origin, str] = {}
    for origin, (written, _) in rules:
        term = canonical(written)
        if term in first:
            other, blamed = sorted((first[term], origin), key=lambda place: not place.is_built_in)
            where = "more than once" if other == blamed else f"as does {other}"
            faults.setdefault(
                blamed,
                f"it gives {written}, {where}. NARS pools the copies as separate evidence, "
                "and so trusts them more than is written. Give it once.",
            )
        first.setdefault(term, origin)
    return faults


def _take_apart(judgment: Sentence, origin: Origin | None) -> _Conditional:
    term, truth = judgment
    conditions: list[Term] = []
    while term.op == terms.IMPLICATION:
        conditions += components(term.args[0])
        term = term.args[1]
    conclusions = tuple(_statements(term))
    is_affirmed = conclusions == components(term) and truth is not None and truth.frequency == 1
    return _Conditional(origin, tuple(conditions), conclusions, is_affirmed)


def _statements(term: Term) -> Iterator[Term]:
    """The statements that a compound of statements may yield. Either side of `<=>` is one."""
    inner = _without_negation(term)
    if inner.op in (terms.CONJUNCTION, terms.DISJUNCTION, *terms.CONDITIONAL):
        for part in inner.args:
            yield from _statements(part)
    else:
        yield term


def _never_applies(condition: Term) -> str:
    return f"nothing can supply the condition {condition}, so the rule never applies."


def _without_negation(term: Term) -> Term:
    return term.args[0] if term.op == terms.NEGATION else term


def _words(term: Term) -> set[Term]:
    return {part for part in subterms(term) if not part.op and part != terms.PLACEHOLDER}


def _needed_words(term: Term, either: Container[str] = (terms.DISJUNCTION,)) -> set[Term]:
    """The words that deriving a term takes. `either` joins parts of which one will do."""
    if not term.args:
        return _words(term)
    if term.op == terms.NEGATION and term.args[0].op == terms.CONJUNCTION:
        return _needed_words(term.args[0], either=(terms.CONJUNCTION,))
    if term.op in terms.CONDITIONAL:
        return set()  # it may be a rule, and rules are not among the supplies
    if term.op == terms.INHERITANCE:
        subject, predicate = term.args
        return _needed_words(subject, ("&", "[")) | _needed_words(predicate, ("|", "{"))
    needed = [_needed_words(part, either) for part in term.args]
    return set.intersection(*needed) if term.op in either else set.union(*needed)


def _form(statement: Term) -> Term:
    def without_words(term: Term) -> Term:
        if term.args:
            return compound(term.op, *map(without_words, term.args))
        return term if term.op else _ANY_WORD

    subject, predicate = statement.args
    return normalised(compound(terms.INHERITANCE, without_words(subject), predicate))


def _fitting(form: Term, others: Iterable[Term]) -> list[Term]:
    renamed = apart(form)
    return [other for other in others if unify(renamed, other, {})]


def _is_simple(statement: Term) -> bool:
    """Whether it says that one name, or a product of names, belongs to one name."""
    if statement.op != terms.INHERITANCE:
        return False
    subject, predicate = statement.args
    return all(not _unwrapped(part).args for part in (*components(subject, "*"), predicate))


def _predicate_word(statement: Term) -> Term | None:
    """The word to the right of a simple statement's `-->`. None if that is a variable."""
    name = _unwrapped(statement.args[1])
    return None if name.op else name


def _unwrapped(term: Term) -> Term:
    return term.args[0] if term.op in terms.SETS and len(term.args) == 1 else term


def _spellings(statements: Iterable[Term]) -> dict[Term, Term]:
    """Each word, and how it is first written: `[empty]`, `{x0y0}` or `line`."""
    spellings: dict[Term, Term] = {}
    for statement in statements:
        for part in subterms(statement):
            if not part.op:
                spellings.setdefault(part, part)
            elif part.op in terms.SETS:
                for member in part.args:
                    if not member.op:
                        spellings.setdefault(member, compound(part.op, member))
    return spellings


def _nearest(term: Term, known: Iterable[Term]) -> Term:
    def likeness(other: Term) -> float:
        return SequenceMatcher(None, term[:200].lower(), other[:200].lower()).ratio()

    return max(known, key=likeness)
