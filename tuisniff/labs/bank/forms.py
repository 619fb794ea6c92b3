"""How `/` draws the values of the bank's rule."""

from tuisniff.labkit.banks.forms import STEP_METHODS, bank_forms
from tuisniff.labkit.stepper.forms import Forms
from tuisniff.labkit.why import Step
from tuisniff.labs.bank.lab import BankLab
from tuisniff.models.custom.tracing import Call


def forms(step: Step[BankLab], call: Call) -> Forms | None:
    if call.method not in STEP_METHODS:
        return None
    lab = step.after
    unit = int(lab.watch.winners[-1]) if step.unit is None else step.unit
    return Forms(bank_forms(lab.learner, lab.source.seen.shape), lab.settings["neurons"], unit)
