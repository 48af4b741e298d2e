"""What the three kinds of backward inference share: trials, chains and joins."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from engines.nars.reasoner.beliefs import Belief
from engines.nars.reasoner.terms import Term


class BackwardPlan(Protocol):
    """A derivation that still lacks premises, and waits for the next."""

    priority: float

    def wanted(self) -> tuple[Term, float] | None:
        """The question to ask next, and its priority. None if asking would be idle."""

    def worth(self, belief: Belief) -> float:
        """The priority of trying `belief` as the wanted premise: 0 if it cannot serve."""

    def advance(self, belief: Belief) -> Iterable[BackwardPlan | Belief]:
        """With `belief` as that premise: the plans that are one further on, or the conclusions."""
