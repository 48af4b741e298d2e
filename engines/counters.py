"""Cost counters: what the numbers in a decision's `costs` mean."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class CostCounter:
    """One entry of `Decision.costs`, described for tables and for the gate."""

    name: str  # its key in `Decision.costs`
    title: str  # for the head of a column
    unit: str = ""  # follows a figure in a sentence, as in "3,609 inferences"
    is_share: bool = False  # from 0 to 1, and shown as a percentage
    higher_is_better: bool = False  # so a rise never fails the gate
    joules: Mapping[str, float] = field(default_factory=dict)  # for one count, by name of chip


# Energies as collected in KerasSpiking's `model_energy.py`, from Davies et al. 2018 for Loihi and
# from Höppner et al. 2019 for both SpiNNakers.
JOULES_PER_SYNAPTIC_OP = {"Loihi": 23.6e-12, "SpiNNaker": 13.3e-9, "SpiNNaker 2": 450e-12}
JOULES_PER_NEURON_UPDATE = {"Loihi": 81e-12, "SpiNNaker": 26e-9, "SpiNNaker 2": 2.19e-9}


def describe_counters(names: Iterable[str], declared: Iterable[CostCounter]) -> list[CostCounter]:
    """A counter for each name: first those declared, then any others, titled by their names."""
    known = {counter.name: counter for counter in declared}
    wanted = dict.fromkeys(names)
    for name in wanted:
        words = name.replace("_", " ")
        known.setdefault(name, CostCounter(name, words.capitalize(), words))
    return [counter for name, counter in known.items() if name in wanted]
