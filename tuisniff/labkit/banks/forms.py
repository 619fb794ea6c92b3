"""How the values of a bank's rule are drawn: a number or a tile for each neuron, or like the input."""

from math import prod

from tuisniff.labkit.stepper.forms import Form, LikeInput, PerUnit, TilePerUnit
from tuisniff.models.bank import NeuronBank

STEP_METHODS = ("shout", "learn", "take_reward")  # a rule's others only answer the panes


def bank_forms(bank: NeuronBank, shape: tuple[int, ...]) -> list[Form]:
    """Return the forms for a bank's rule. `shape` is that of the bank's input, as a picture."""
    neurons = len(bank.expectations)
    return [
        LikeInput(shape, greys=True, ambiguous=neurons == prod(shape)),
        PerUnit(neurons, bank.columns),
        TilePerUnit(neurons, shape, bank.columns, patterns=("self.expectations",)),
    ]
