"""Estimated energy on neuromorphic chips. Nothing here was measured on one."""

from typing import NamedTuple


class Chip(NamedTuple):
    name: str
    per_synaptic_op: float  # joules
    per_neuron_update: float  # joules


# As collected in KerasSpiking's `model_energy.py`.
CHIPS = {
    "loihi": Chip("Loihi", 23.6e-12, 81e-12),  # Davies et al. 2018
    "spinnaker": Chip("SpiNNaker", 13.3e-9, 26e-9),  # Höppner et al. 2019
    "spinnaker2": Chip("SpiNNaker 2", 450e-12, 2.19e-9),  # Höppner et al. 2019
}
