"""Says how to draw the arrays of a bank's learning rule, while the user steps through its code.

A bank is a group of neurons that compete for each input. A form is one way to draw an array, and each array
takes the first form that its shape fits.
"""

from math import prod

from tuisniff.labkit.stepper.forms import Form, LikeInput, PerUnit, TilePerUnit
from tuisniff.models.bank import NeuronBank

# The methods of a rule that make up a learning step. Its others only supply values for display.
STEP_METHODS = ("shout", "learn", "take_reward")


def bank_forms(bank: NeuronBank, shape: tuple[int, ...]) -> list[Form]:
    """Return the forms for a bank's rule. `shape` is that of the bank's input, as a picture."""
    neurons = len(bank.expectations)  # `expectations` are the weights, (neurons, inputs)
    return [
        # One picture. With as many neurons as inputs, only the input `x` is known to be one.
        LikeInput(shape, greys=True, ambiguous=neurons == prod(shape)),
        # A number for each neuron. `columns` is the width of the rule's grid of neurons, or None.
        PerUnit(neurons, bank.columns),
        # A small picture for each neuron. The expectations are drawn in greys, as the input is.
        TilePerUnit(neurons, shape, bank.columns, patterns=("self.expectations",)),
    ]
