"""Backward inference: a plan is a derivation that still lacks premises.

It names the premise that it wants next, as a question. Given a belief for that, it yields plans
that are one premise further on, or its conclusions.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

from engines.nars.reasoner.attention import DECAY, FINISH, OPEN, URGENT, relevance, simplification
from engines.nars.reasoner.beliefs import Belief, derive, keys
from engines.nars.reasoner.patterns import Bindings, fill, match
from engines.nars.reasoner.rules import Rule, existential, rules_for
from engines.nars.reasoner.terms import (
    CONJUNCTION,
    IMPLICATION,
    QUERY,
    Term,
    components,
    compound,
    is_vacuous,
    subterms,
)
from engines.nars.reasoner.truth import deduction
from engines.nars.reasoner.variables import (
    Pairing,
    Substitution,
    apart,
    as_question,
    normalised,
    pair_off,
    substitute,
    unify,
)


@dataclass(slots=True, eq=False)
class Trial:
    """A plan to answer a question by one rule of the table."""

    rule: Rule
    bindings: Bindings  # from the question, and from the premise in hand
    place: int  # of the wanted premise in the rule
    in_hand: Belief | None  # the other premise
    size: int  # of the question
    priority: float

    def wanted(self) -> tuple[Term, float] | None:
        """The question to ask next, and its priority. None if it would be idle."""
        term = as_question(fill(self.rule.premises[self.place], self.bindings), {})
        if is_vacuous(term) or all(part.op for part in subterms(term)):
            return None
        priority = self.priority * simplification(self.size, term.size)
        return term, priority * OPEN if term.variables and not self.in_hand else priority

    def worth(self, belief: Belief) -> float:
        """The priority of trying `belief` as the wanted premise: 0 if it cannot serve."""
        rule = self.rule
        if rule.premises[self.place].op not in ("", belief.term.op):
            return 0.0
        if self.in_hand and not rule.may_combine(*self._premises(belief)):
            return 0.0
        priority = self._priority_with(belief) * URGENT * relevance(belief, self.size)
        return priority * FINISH if self.in_hand or len(rule.premises) == 1 else priority

    def advance(self, belief: Belief) -> Iterator[Plan | Belief]:
        rule, priority = self.rule, self._priority_with(belief) * belief.truth.confidence
        if self.in_hand or len(rule.premises) == 1:
            yield from rule.apply(self._premises(belief), self.bindings)
            return
        for found in match(rule.premises[self.place], apart(belief.term)):
            if (bindings := _merged(self.bindings, found)) is not None:
                yield Trial(rule, bindings, 1 - self.place, belief, self.size, priority)

    def _priority_with(self, belief: Belief) -> float:
        if self.in_hand or belief.depth:
            return self.priority
        return self.priority * self.rule.strength / self.rule.promise  # input is no guess

    def _premises(self, belief: Belief) -> tuple[Belief, ...]:
        if self.in_hand is None:
            return (belief,)
        return (self.in_hand, belief) if self.place else (belief, self.in_hand)


def _merged(asked: Bindings, found: Bindings) -> Bindings | None:
    """What a question and a premise say together, if they agree."""
    known: Substitution = {}
    for letter, value in found.items():
        other = asked.get(letter)
        if isinstance(value, Term) and isinstance(other, Term):
            if not (ways := unify(value, other, known)):
                return None
            known = ways[0]
    both = {**asked, **found}
    return {k: substitute(v, known) if isinstance(v, Term) else v for k, v in both.items()}


def trials(question: Term, priority: float) -> Iterator[Trial]:
    """A plan for each rule that could conclude `question`, and each premise to start from."""
    for rule in rules_for(question.op):
        # Composing every pair of beliefs to fill a query variable would never end.
        if len(rule.premises) == 2 and _is_blank(question, rule.conclusion):
            continue
        share = priority * DECAY * rule.promise
        for bindings in match(rule.conclusion, question):
            if all(letter in bindings for letter in rule.unsupplied):
                for place in rule.starts:
                    yield Trial(rule, bindings, place, None, question.size, share)


def _is_blank(question: Term, pattern: Term) -> bool:
    """Whether the question has only a query variable where the pattern has a compound."""
    pairs = zip(question.args, pattern.args, strict=False)
    return any(asked.op == QUERY and part.args for asked, part in pairs)


@dataclass(slots=True, eq=False)
class Chain:
    """A plan to discharge the conditions of an implication, one conditional deduction each.

    It draws the conclusion that the table's rules would, without storing the steps between.
    """

    conditions: tuple[Term, ...]  # still open, in the order in which to try them
    conclusion: Term
    known: Substitution
    premises: tuple[Belief, ...]  # the implication, and then a belief for each step
    spent: int  # the evidence that these have used up
    priority: float

    def wanted(self) -> tuple[Term, float]:
        return as_question(self.conditions[0], self.known), self.priority

    def worth(self, belief: Belief) -> float:
        return 0.0 if belief.stamp & self.spent else self.priority * belief.truth.confidence

    def advance(self, belief: Belief) -> Iterator[Plan | Belief]:
        term = apart(belief.term, len(self.premises))
        fixed = term.variables if term.op == CONJUNCTION else ()
        if term.op == CONJUNCTION:  # its parts share their evidence, so they go together
            ways = pair_off(term.args, self.conditions, self.known, fixed)
        else:
            ways = [(k, self.conditions[1:]) for k in unify(self.conditions[0], term, self.known)]
        premises = (*self.premises, belief)
        spent, priority = self.spent | belief.stamp, self.worth(belief)
        for known, left in ways:
            if step := Chain(left, self.conclusion, known, premises, spent, priority).settled():
                yield step

    def settled(self) -> Chain | Belief | None:
        """The conclusion once no condition is open, and until then the plan itself."""
        if self.conditions:
            return self
        truth = reduce(deduction, [premise.truth for premise in self.premises])
        steps = len(self.premises) - 1
        name = {0: "instantiation", 1: "deduction"}.get(steps, f"{steps} deductions")
        return derive(substitute(self.conclusion, self.known), truth, name, self.premises)


Plan = Trial | Chain


def chains(question: Term, law: Belief, priority: float) -> Iterator[Plan | Belief]:
    """The plans to answer `question` from the implication `law`.

    If the question is itself an implication, its conditions are supposed, not asked about.
    """
    is_general = any(v.op != QUERY for v in question.variables)
    term = apart(law.term) if is_general else law.term
    fixed = [v for v in question.variables if v.op != QUERY] + existential(term)
    condition, consequent = term.args
    readings: list[tuple[tuple[Term, ...], Term]] = [((), question)]
    if question.op == IMPLICATION:
        readings.append((components(question.args[0]), question.args[1]))

    for supposed, goal in readings:
        for reached in (found for key in keys(consequent) for found in unify(key, goal, {}, fixed)):
            ways = pair_off(supposed, components(condition), reached, fixed)
            for known, left in _distinct(ways, term):
                kept = [part for part in components(condition) if part not in left]
                conclusion = consequent
                if kept:
                    conclusion = compound(IMPLICATION, compound(CONJUNCTION, *kept), consequent)
                chain = Chain(_ordered(left, known), conclusion, known, (law,), law.spent, priority)
                if step := chain.settled():
                    yield step


def _distinct(ways: list[Pairing], law: Term) -> Iterable[Pairing]:
    """One of each group of ways that leave the same instance of a law with symmetric conditions."""
    if len(ways) < 2:
        return ways
    return {normalised(substitute(law, way[0])): way for way in ways}.values()


def _ordered(conditions: tuple[Term, ...], known: Substitution) -> tuple[Term, ...]:
    """The conditions with the most constrained first, given what the earlier ones will settle."""
    bound = {v for v, value in known.items() if not value.variables}

    def looseness(condition: Term) -> tuple[bool, int, int, int]:
        settled = len(bound.intersection(condition.variables))
        unsettled = len(condition.variables) - settled
        return unsettled > 0, -settled if unsettled else 0, unsettled, condition.size

    left, ordered = list(conditions), []
    while left:
        ordered.append(best := min(left, key=looseness))
        left.remove(best)
        bound.update(best.variables)
    return tuple(ordered)
