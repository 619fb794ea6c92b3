"""How `/` draws the values of the stack's rule, which runs first in the lower bank and then in the upper."""

from tuisniff.labkit.banks.forms import STEP_METHODS, bank_forms
from tuisniff.labkit.stepper.forms import Forms
from tuisniff.labkit.why import Step
from tuisniff.labs.stack.lab import StackLab
from tuisniff.models.custom.tracing import Call


def forms(step: Step[StackLab], call: Call) -> Forms | None:
    if call.method not in STEP_METHODS:
        return None
    stack = step.after.learner
    height, width = step.after.source.seen.shape
    uppers = stack.upper.neurons  # the inspector counts these first
    inspected = -1 if step.unit is None else step.unit

    if call.repeat == 0:
        neuron = inspected - uppers if inspected >= uppers else int(stack.feeders[-1])
        shapes = bank_forms(stack.lower, (height, width))
        return Forms(shapes, stack.lower.neurons, neuron, "n{}".format, "lower bank")
    neuron = inspected if 0 <= inspected < uppers else max(step.after.taker, 0)
    shapes = bank_forms(stack.upper, (stack.moments * height, width))  # the moments, one above another
    return Forms(shapes, uppers, neuron, "u{}".format, "upper bank")
