"""How wide text will be in 8 pt Computer Modern, erring on the wide side. Times is narrower."""

from functools import lru_cache

from harness.reporting.formats.escaping import as_typeset

_EM = 8.5  # points
_EMS_BY_GROUP = {
    "il.,:;!'[]|": 0.28,
    " -fj": 0.34,
    "()rstI": 0.40,
    "cez?": 0.48,
    "0123456789ago/*$–": 0.50,
    "bdhknpquvxy": 0.56,
    "m%#": 0.84,
    "MW": 1.03,
    "…": 1.34,
}
_EMS = {character: ems for group, ems in _EMS_BY_GROUP.items() for character in group}
_OTHER_EMS = 0.79  # capitals and signs


@lru_cache(maxsize=10_000)  # fitting a table measures each cell many times
def points(text: str) -> float:
    return _EM * sum(_EMS.get(character, _OTHER_EMS) for character in as_typeset(text))
