"""What makes an engine the same engine, whatever it is called."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from harness.model.limits import Limits


@dataclass(frozen=True, slots=True)
class Identity:
    """Decisions may be added to an engine's stored ones only while this stays the same."""

    spec: str  # without secrets and incidental options
    fingerprint: str | None  # a hash of its source and rule files; None if it could not be loaded
    options: Mapping[str, str] = field(default_factory=dict)  # defaults included
    limits: Limits | None = None  # None for moves that were made elsewhere
